// Reads the symbols and positions of the URL dialect, in which hopc escapes nothing.
#pragma once

#include <string_view>

#include "schema/base/word_cache.hpp"
#include "schema/graph/program.hpp"
#include "schema/wire/text/scanner.hpp"

namespace hopstage::wire {

class UrlText {
 public:
  // The scanner is at the start of the tree.
  UrlText(Scanner& scanner, Program& program);

  // Reads what follows `{ "__symbol__": "`. Unset if that is spelled as JSON and not as by hopc.
  Value symbol() {
    const std::string_view name(in_.next, find_special(in_.next));
    in_.next = name.end();
    if (!skip_literal(in_.next, R"(" })")) return odd_symbol(name.begin());
    return symbols_.find_or(name, [&] { return program_.symbol(name); });
  }

  // The scanner is at the quote of "FILE:OFFSET".
  Value position() {
    const char* text = in_.next;
    std::uint32_t offset = 0;
    if (common_prefix(text, opening_.data()) >= opening_.size()) {
      text += opening_.size();
      if (skip_short_number(text, offset) && *text == '"') {
        in_.next = text + 1;
        return {Kind::position, offset};
      }
    }
    return other_position();
  }

  // The first file that is named becomes the program's, unless it has one.
  Value position(std::string_view file, std::int64_t offset);

 private:
  Value odd_symbol(const char* name);
  Value other_position();
  std::string_view verbatim_position();
  void expect_positions_in(std::string_view file);

  Scanner& in_;
  Program& program_;
  WordCache symbols_{in_.rest().size() / kBytesPerSourceByte};
  Buffer opening_;  // how the main file's positions begin
  bool verbatim_;   // hopc wrote this itself; after jq, say, the text is escaped as JSON's is
};

}  // namespace hopstage::wire
