// What all parts of the printer use: layout, names and limits.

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
      precedence_(program),
      spellings_(program.symbol_count()),
      start_(out.size()) {}

// `- -x` must not become `--x`.
void SourcePrinter::put_sign(std::string_view sign) {
  if (out_.size() > start_ && out_.data()[out_.size() - 1] == sign[0]) put(' ');
  put(sign);
}

void SourcePrinter::quoted(std::string_view text) {
  // A table in JSON would grow by a fifth if each of its quotes were escaped.
  constexpr std::size_t kLong = 256;
  const bool is_table = text.size() > kLong && text.find('"') != std::string_view::npos &&
                        text.find('\'') == std::string_view::npos;
  append_string(text, out_, is_table ? '\'' : style().quote);
}

void SourcePrinter::set_surroundings(const Surroundings& around) {
  forbids_in_ = around.forbids_in;
  in_function_ = around.in_function;
  in_with_ = around.in_with;
  client_depth_ = around.client_depth;
}

void SourcePrinter::new_line() {
  if (out_.size() != start_of_code_) break_line();
}

void SourcePrinter::break_line() {
  // Past this depth indentation stops helping, and would make the output quadratic.
  constexpr std::size_t kDeepest = 31;
  if (keeper_ != nullptr) {
    put(style().line_end);
    put(keeper_->margin());
    for (std::size_t level = 0; level < std::min(indent_, kDeepest); ++level) put(style().indent);
    return;
  }
  static_assert(2 * kDeepest + 1 <= Buffer::kPadding);
  char* const place = out_.prepare(Buffer::kPadding);
  std::memset(place, ' ', Buffer::kPadding);
  *place = '\n';
  out_.commit(1 + 2 * std::min(indent_, kDeepest));
}

void SourcePrinter::add_mapping(Node node) {
  const std::int64_t offset = offset_of(node);
  const std::size_t printed = out_.size() - start_;
  if (!mappings_->empty() && mappings_->back().printed == printed) mappings_->pop_back();
  mappings_->push_back(
      {printed, offset < 0 ? Mapping::kNowhere : static_cast<std::size_t>(offset), 0, node});
}

// In the main file; -1 if it has none.
std::int64_t SourcePrinter::offset_of(Node node, Field field) const {
  const Value loc = node.has(field) ? node.get(field) : Value();
  if (!loc.is(Kind::position)) return -1;
  const Position position = program_.position_of(loc);
  return position.in_main_file ? position.offset : -1;
}

// The output's limit stops most sharing, but shared empty statements take time and no room.
void SourcePrinter::count_work() {
  constexpr std::size_t kBetweenChecks = 1 << 14;
  constexpr std::size_t kPerNodeOrByte = 32;
  if (++work_ % kBetweenChecks != 0) return;
  program_.deadline().check();
  if (work_ > kPerNodeOrByte * (kBetweenChecks + program_.node_count()) + out_.size()) {
    throw Error(422, "reply-too-large", "the program shares its statements too heavily to print")
        .hint("A shared node is printed once for each parent. emit=json writes it once.");
  }
}

void SourcePrinter::name(Value id, Node at) {
  if (!id.is(Kind::symbol)) refuse(at, fmt::format("{} as a name", describe(program_, id)));
  std::string_view& spelling = spellings_[id.payload()];
  if (spelling.empty()) {
    spelling = program_.text(id);
    if (!is_identifier(spelling)) refuse(at, fmt::format("the name {}", quoted_excerpt(spelling)));
  }
  put_padded(spelling);
}

void SourcePrinter::undefined() {
  if (!undefined_is_shadowed_) {
    const Value id = program_.find_symbol("undefined");
    undefined_is_shadowed_ = false;
    for (NodeId row = 0; id != Value() && row < program_.node_count(); ++row) {
      const Node node(program_, row);
      const bool declares = node.is(Class::J2SDecl) && node.get(Field::id) == id &&
                            node.text(Field::scope) != "unbound";
      if (declares || (node.is(Class::J2SImportName) && node.get(Field::alias) == id)) {
        undefined_is_shadowed_ = true;
      }
    }
  }
  put(*undefined_is_shadowed_ || in_with_ ? "(void 0)" : "undefined");
}

void SourcePrinter::refuse_nesting(Node node) {
  throw Error(422, "too-deep",
              fmt::format("the program nests more than {} levels deep, too deep to print",
                          kMaxPrintNesting))
      .at(program_.place(node));
}

}  // namespace hopstage::print
