#include "stages/instrument/bundle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "schema/base/embedded.hpp"
#include "schema/graph/written.hpp"
#include "schema/parse/parser.hpp"
#include "schema/parse/recorded.hpp"
#include "schema/print/literals.hpp"
#include "stages/instrument/insertion.hpp"

namespace hopstage {
namespace {

// The `X` of `const { ... } = require("X");`, or nothing.
std::string_view required_by(Node statement) {
  if (!statement.is(Class::J2SVarDecls) || statement.list(Field::decls).size() != 1) return {};
  const Node declaration = statement.children(Field::decls)[0];
  const Node call = declaration.optional(Field::val);
  if (!declaration.is(Class::J2SDeclPattern) || !call.is(Class::J2SCall) ||
      name_in(call.child(Field::fun)) != "require") {
    return {};
  }
  return call.children(Field::args)[0].text(Field::val);
}

// The object of `module.exports = { ... };`, or null.
Node exported_by(Node statement) {
  const Node assignment = statement.optional(Field::expr);
  const Node owner = assignment.optional(Field::lhs).optional(Field::obj);
  return owner && name_in(owner) == "module" ? assignment.optional(Field::rhs) : Node();
}

// Line ends stay, as they can end a statement.
void append_tokens(Node statement, std::string& code) {
  const SourceRecord& record = source_record(statement.program());
  const std::string_view source = statement.program().source().value_or("");
  const Span span = record.span(statement).value_or(Span());
  std::size_t done = span.begin;
  for (std::size_t index = record.token_from(span.begin); done < span.end; ++index) {
    const Token& token = record.tokens[index];
    const std::string_view gap = source.substr(done, token.begin - done);
    if (!gap.empty()) code += gap.find('\n') == std::string_view::npos ? ' ' : '\n';
    code += source.substr(token.begin, token.end - token.begin);
    done = token.end;
  }
  code += '\n';
}

}  // namespace

Constant::Constant(std::string constant_name, double number)
    : name(std::move(constant_name)), literal(fmt::format("{}", number)) {}

Constant::Constant(std::string constant_name, std::string_view text)
    : name(std::move(constant_name)) {
  Buffer quoted;
  print::append_string(text, quoted);
  literal = quoted.view();
}

void Bundle::declare(std::string_view name, const std::string& path) {
  if (names_.emplace(name).second) return;
  throw std::logic_error(fmt::format("{} declares {}, as another file does", path, name));
}

void Bundle::add_constant(std::string_view name, const std::string& path) {
  if (!used_constants_.emplace(name).second) return;
  const auto constant = std::ranges::find(constants_, name, &Constant::name);
  if (constant == constants_.end()) {
    throw std::logic_error(fmt::format("{} wants {}, which is no constant", path, name));
  }
  declare(name, path);
  code_ += fmt::format("const {} = {};\n", name, constant->literal);
}

std::string Bundle::add(const std::string& path) {  // NOLINT(misc-no-recursion): our own files
  const std::string_view text = embedded_file(path);
  if (text.data() == nullptr) throw std::logic_error(path + " is not in the binary");
  paths_.insert(path);
  Program file;
  file.set_file(path);
  file.set_source(text);
  parse_javascript(file);

  std::string first_export;
  for (const Node statement : file.root().children(Field::nodes)) {
    const std::string_view required = required_by(statement);
    if (required == "hopstage:constants") {
      const Node pattern = statement.children(Field::decls)[0].child(Field::pattern);
      for (const Node item : pattern.children(Field::items)) {
        add_constant(name_in(item.child(Field::target)), path);
      }
    } else if (!required.empty()) {
      const std::string other =
          (std::filesystem::path(path).parent_path() / required).lexically_normal();
      if (!paths_.contains(other)) add(other);
    } else if (const Node exports = exported_by(statement)) {
      first_export = name_in(exports.children(Field::inits)[0].child(Field::val));
    } else {
      for (const Node declaration : declarations_in(statement)) declare(name_in(declaration), path);
      append_tokens(statement, code_);
    }
  }
  return first_export;
}

std::string bundled_body(const std::string& path, std::vector<Constant> constants) {
  Bundle bundle(std::move(constants));
  const std::string entry = bundle.add(path);
  return fmt::format("\"use strict\";\n{}return {};", bundle.code(), entry);
}

}  // namespace hopstage
