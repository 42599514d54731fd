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
  const std::string_view source = names.text.source;
  for (const Token& comment : names.record.comments) {
    const std::string_view text = source.substr(comment.begin, comment.end - comment.begin);
    std::vector<Tag> tags = text.starts_with("/**") ? read_tags(text) : std::vector<Tag>();
    if (!tags.empty())
      by_offset_.emplace(source.find_first_not_of(" \t\r\n", comment.end), std::move(tags));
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

std::span<const DocTypes::Tag> DocTypes::before(Node node) const {
  const std::optional<Span> span = by_offset_.empty() ? std::nullopt : names_.record.span(node);
  const auto found = span ? by_offset_.find(span->begin) : by_offset_.end();
  return found != by_offset_.end() ? found->second : std::span<const Tag>();
}

std::vector<DocTypes::Tag> DocTypes::read_tags(std::string_view rest) {
  std::vector<Tag> tags;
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
