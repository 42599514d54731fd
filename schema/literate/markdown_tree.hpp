// A document as cmark-gfm reads it: CommonMark with GitHub's tables, lists of tasks and bare links.
#pragma once

#include <cmark-gfm.h>

#include <memory>
#include <string_view>
#include <vector>

namespace hopstage::literate {

class MarkdownTree {
 public:
  // Front matter is read as empty lines.
  explicit MarkdownTree(std::string_view text);

  cmark_node* root() const { return root_.get(); }
  cmark_llist* extensions() const;
  // Each before its children.
  static std::vector<cmark_node*> nodes_in(cmark_node* top);
  static bool is_fenced(cmark_node* node);

 private:
  std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser_;
  std::unique_ptr<cmark_node, void (*)(cmark_node*)> root_;
};

// With its line end, which for Markdown is LF, CRLF or CR.
std::string_view first_line_of(std::string_view text);

}  // namespace hopstage::literate
