// What Hop's parser knows of HTML's elements.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "schema/graph/program.hpp"

namespace hopstage::tags {

// Each takes a tag's name as Hop calls it, in capitals.
inline bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// It has no content, and needs no closing tag.
inline bool is_void(std::string_view name) {
  return is_one_of(name, {"AREA", "BASE", "BASEFONT", "BR", "COL", "FRAME", "HR", "IMG", "INPUT",
                          "ISINDEX", "LINK", "META", "PARAM"});
}

// The closing tag of an element around it closes it too.
inline bool may_stay_open(std::string_view name) {
  return is_one_of(name, {"DD", "DT", "LI", "P"});
}

// It takes only some elements, and any other ends it.
inline bool is_choosy(std::string_view name) { return is_one_of(name, {"DD", "DL", "DT", "P"}); }

inline bool is_ended_by(std::string_view choosy, std::string_view opened) {
  const bool is_item = opened == "DD" || opened == "DT";
  if (choosy == "DL") return !is_item;
  if (choosy == "DD") return is_item;
  return is_one_of(opened, {"ADDRESS", "BLOCKQUOTE", "DIV", "DL", "FIELDSET", "FORM", "H1", "H2",
                            "H3", "H4", "H5", "H6", "NOSCRIPT", "OL", "P", "PRE", "TABLE", "UL"});
}

// True for a `<script>`, unless its `type` makes its content text.
template <class Attributes>
bool holds_client_code(std::string_view name, const Attributes& attributes) {
  return name == "SCRIPT" && std::ranges::none_of(attributes, [](Node attribute) {
           if (!attribute.flag(Field::name) || attribute.text(Field::name) != "type") return false;
           const Node value = attribute.optional(Field::val);
           return !value || (value.is(Class::J2SText) &&
                             !is_one_of(value.text(Field::val), {"javascript", "module"}));
         });
}

inline bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }

inline std::size_t name_length(std::string_view text, std::string_view others) {
  if (text.empty() || (!is_letter(text[0]) && text[0] != '_')) return 0;
  return std::ranges::find_if_not(text,
                                  [&](char byte) {
                                    return is_letter(byte) || (byte >= '0' && byte <= '9') ||
                                           others.find(byte) != std::string_view::npos;
                                  }) -
         text.begin();
}
inline std::size_t tag_name_length(std::string_view text) { return name_length(text, ":_-."); }
inline std::size_t attribute_name_length(std::string_view text) { return name_length(text, ":_-"); }

// `<ui.box>` calls `ui.BOX`.
inline std::string called(std::string_view written) {
  std::string name(written);
  for (std::size_t index = name.rfind('.') + 1; index < name.size(); ++index) {
    if (is_letter(name[index])) name[index] = static_cast<char>(name[index] & ~0x20);
  }
  return name;
}

inline bool opens_escape(std::string_view text) {
  return text.starts_with("${") || text.starts_with("~{");
}

// Of the text that comes first in an element's content. A `$` or `~` takes the next byte with it.
inline std::size_t text_length(std::string_view content) {
  std::size_t length = 0;
  while (length < content.size() && content[length] != '<') {
    const bool is_mark = content[length] == '$' || content[length] == '~';
    if (is_mark && (length + 1 == content.size() || content[length + 1] == '<'))
      return std::max<std::size_t>(length, 1);
    if (is_mark && content[length + 1] == '{') break;
    length += is_mark ? 2 : 1;
  }
  return length;
}

// Of an attribute's value up to its closing quote, or to where it cannot go on.
inline std::size_t quoted_length(std::string_view value, char quote) {
  std::size_t length = 0;
  while (length < value.size() && value[length] != quote && !opens_escape(value.substr(length))) {
    length += value[length] == '\\' ? 2 : 1;
  }
  return length;
}

// Of the Scheme name that follows `#:`.
inline std::size_t escape_length(std::string_view text) {
  return std::ranges::find_if_not(text,
                                  [](char byte) {
                                    return is_letter(byte) || (byte >= '0' && byte <= '9') ||
                                           std::string_view("!@$%^&*></-_+\\=?:'`").find(byte) !=
                                               std::string_view::npos;
                                  }) -
         text.begin();
}

}  // namespace hopstage::tags
