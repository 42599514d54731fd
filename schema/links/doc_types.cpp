#include "schema/links/doc_types.hpp"

namespace hopstage::links {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.starts_with(prefix);
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, word_length(text));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

DocTypes::DocTypes(Names& names, Terms& terms) : names_(names), terms_(terms) {
  for (const Binding& binding : names.bindings.bindings()) {
    if (!has_capital(binding.name) || names.by_binding[binding.index] == kNone) continue;
    const auto [entry, is_new] = classes_.emplace(binding.name, binding.index);
    if (!is_new) entry->second = kNone;
  }
}

// From after the opening brace.
TermId DocTypes::read_type(std::string_view text) {
  take_prefix(text, "?");
  const bool is_array = take_prefix(text, "Array<");
  const auto found = has_capital(text) ? classes_.find(take_word(text)) : classes_.end();
  if (found == classes_.end() || found->second == kNone) return kUnknown;
  const bool is_list = take_prefix(text, is_array ? ">" : "[]");
  for (const std::string_view filler : {" ", "|", " ", "null", "undefined", "="})
    take_prefix(text, filler);
  if (!text.starts_with('}') || (is_array && !is_list)) return kUnknown;
  const TermId named = terms_.variable(names_.bindings.bindings()[found->second]);
  const TermId instance = terms_.apply(Op::or_heir, terms_.apply(Op::prototype, named));
  return is_list ? terms_.apply(Op::list, instance) : instance;
}

std::vector<DocTypes::Tag> DocTypes::before(Node node) {
  std::vector<Tag> tags;
  const TokenId first = names_.tokens.first(node);
  if (first == kNone || names_.text.kind(first - 1) != TokenKind::comment) return tags;
  std::string_view rest = names_.text.text(first - 1);
  if (!rest.starts_with("/**")) return tags;
  for (std::size_t sign = 0; (sign = rest.find('@')) != std::string_view::npos;) {
    rest.remove_prefix(sign + 1);
    const std::string_view tag = take_word(rest);
    // What follows these is about some other function or value.
    if (tag == "callback" || tag == "typedef" || tag == "overload") return {};
    const TermId type = take_prefix(rest, " {") ? read_type(rest) : kUnknown;
    if (type == kUnknown) continue;
    rest.remove_prefix(rest.find('}') + 1);
    take_prefix(rest, " ");
    take_prefix(rest, "[");
    const std::string_view name = take_word(rest);
    tags.push_back({tag, rest.starts_with('.') ? "" : name, type});
  }
  return tags;
}

}  // namespace hopstage::links
