// The passes over the program, and what all parts use: layout, names and errors.

#include "schema/print/source_printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "schema/print/literals.hpp"

namespace hopstage::print {

SourcePrinter::SourcePrinter(Program& program, Buffer& out, std::vector<Mapping>* mappings)
    : program_(program),
      out_(out),
      mappings_(mappings),
      resolved_(is_past_syntax(program)),
      flags_(program.node_count()),
      spellings_(program.symbol_count()),
      operators_(program.symbol_count()),
      start_(out.size()) {}

// Only the whole program shows whether a stage's code uses a temporary of some pattern. So the
// printer turns back all that it can, and starts again if it then meets a name that it removed.
void SourcePrinter::print() {
  constexpr int kMostPasses = 4;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    program_body();
    for (std::uint8_t& flags : flags_) {
      const bool lost = (flags & kAbsorbed) != 0 && (flags & kMentioned) != 0;
      must_repeat_ |= lost;
      flags = (flags & (kPinned | kRenamed)) | (lost ? kPinned : 0);
    }
    if (!std::exchange(must_repeat_, false)) return;
    out_.truncate(start_);
    statement_start_ = arrow_body_start_ = prologue_end_ = semicolon_place_ = SIZE_MAX;
    if (mappings_ != nullptr) mappings_->clear();
  }
  refuse(program_.root(), "patterns that use each other's temporaries");
}

// `- -x` must not become `--x`.
void SourcePrinter::put_sign(std::string_view sign) {
  if (out_.size() > start_ && out_.data()[out_.size() - 1] == sign[0]) put(' ');
  put(sign);
}

void SourcePrinter::new_line() {
  if (out_.size() == start_) return;
  // Past this depth indentation stops helping, and would make the output quadratic.
  constexpr std::size_t kDeepest = 31;
  static_assert(2 * kDeepest + 1 <= Buffer::kPadding);
  char* const place = out_.prepare(Buffer::kPadding);
  std::memset(place, ' ', Buffer::kPadding);
  *place = '\n';
  out_.commit(1 + 2 * std::min(indent_, kDeepest));
}

void SourcePrinter::add_mapping(Node node) {
  const std::int64_t offset = offset_of(node);
  if (offset < 0) return;
  const std::size_t printed = out_.size() - start_;
  if (!mappings_->empty() && mappings_->back().printed == printed) mappings_->pop_back();
  mappings_->push_back({printed, static_cast<std::size_t>(offset)});
}

// The output's limit stops most sharing, but shared empty statements take time and no room.
void SourcePrinter::count_work() {
  constexpr std::size_t kBetweenChecks = 1 << 14;
  constexpr std::size_t kPerNodeOrByte = 32;
  if (++work_ % kBetweenChecks != 0) return;
  program_.deadline().check();
  if (work_ > kPerNodeOrByte * (kBetweenChecks + flags_.size()) + out_.size()) {
    throw Error(422, "reply-too-large", "the program shares its statements too heavily to print")
        .hint("A shared node is printed once for each parent. emit=json writes it once.");
  }
}

std::string_view SourcePrinter::unused_name(std::string wanted) {
  while (program_.find_symbol(wanted) != Value()) wanted += '$';
  return made_names_.emplace_back(std::move(wanted));
}

void SourcePrinter::name(Value id, Node at) {
  if (!id.is(Kind::symbol)) refuse(at, fmt::format("{} as a name", describe(program_, id)));
  std::string_view& spelling = spellings_[id.payload()];
  if (spelling.empty()) {
    const std::string_view text = program_.text(id);
    spelling = text.starts_with('%') ? unused_name(fmt::format("${}", text.substr(1))) : text;
    if (!is_identifier(spelling)) refuse(at, fmt::format("the name {}", quoted_excerpt(text)));
  }
  put(spelling);
}

void SourcePrinter::variable(Node declaration) {
  name(declaration.get(Field::id), declaration);
  set(declaration, kMentioned);
  if (has(declaration, kRenamed)) {
    const std::string_view id = declaration.text(Field::id);
    put(unused_name(fmt::format("{}$outer", id)).substr(id.size()));
  }
}

void SourcePrinter::undefined() {
  if (!undefined_is_shadowed_) {
    const Value id = program_.find_symbol("undefined");
    undefined_is_shadowed_ = false;
    for (NodeId row = 0; id != Value() && row < flags_.size(); ++row) {
      const Node node(program_, row);
      if (node.is(Class::J2SDecl) && node.get(Field::id) == id &&
          node.text(Field::scope) != "unbound") {
        undefined_is_shadowed_ = true;
      }
    }
  }
  put(*undefined_is_shadowed_ ? "(void 0)" : "undefined");
}

void SourcePrinter::refuse(Node node, std::string_view what) {
  const std::string found = what.empty() ? describe(program_, node) + " here" : std::string(what);
  throw Error(422, "not-javascript", fmt::format("JavaScript has no way to write {}", found))
      .at(program_.place(node))
      .hint(
          "Source can be printed after hopc's `syntax` or `symbol`, and before its optimiser.\n"
          "emit=outline shows any tree.");
}

void SourcePrinter::refuse_nesting(Node node) {
  throw Error(422, "too-deep",
              fmt::format("the program nests more than {} levels deep, too deep to print",
                          kMaxPrintNesting))
      .at(program_.place(node));
}

}  // namespace hopstage::print
