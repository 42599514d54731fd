#include "schema/literate/markdown_tree.hpp"

#include <cmark-gfm-core-extensions.h>

#include <mutex>

#include "schema/base/trimming.hpp"

namespace hopstage::literate {
namespace {

// What site generators read for themselves, between two lines of `---`.
void skip_front_matter(std::string_view& text, cmark_parser* parser) {
  const auto is_rule = [](std::string_view line) {
    return line.substr(0, line.find_last_not_of(" \r\n") + 1) == "---";
  };
  std::string_view rest = text;
  if (!is_rule(first_line_of(rest))) return;
  for (std::string skipped; !rest.empty();) {
    const std::string_view line = first_line_of(rest);
    if (skipped.size() == 1 && line.find(':') == std::string_view::npos) return;
    rest.remove_prefix(line.size());
    skipped += '\n';
    if (skipped.size() == 1 || !is_rule(line)) continue;
    cmark_parser_feed(parser, skipped.data(), skipped.size());
    text = rest;
    return;
  }
}

}  // namespace

MarkdownTree::MarkdownTree(std::string_view text)
    : parser_(cmark_parser_new(CMARK_OPT_VALIDATE_UTF8), cmark_parser_free),
      root_(nullptr, cmark_node_free) {
  // The extensions keep their state in globals, which each parse sets and clears.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  cmark_gfm_core_extensions_ensure_registered();
  for (const char* name : {"table", "strikethrough", "autolink", "tasklist"}) {
    cmark_parser_attach_syntax_extension(parser_.get(), cmark_find_syntax_extension(name));
  }
  text = without_byte_order_mark(text);
  skip_front_matter(text, parser_.get());
  cmark_parser_feed(parser_.get(), text.data(), text.size());
  root_.reset(cmark_parser_finish(parser_.get()));
}

cmark_llist* MarkdownTree::extensions() const {
  return cmark_parser_get_syntax_extensions(parser_.get());
}

std::vector<cmark_node*> MarkdownTree::nodes_in(cmark_node* top) {
  const std::unique_ptr<cmark_iter, void (*)(cmark_iter*)> walk(cmark_iter_new(top),
                                                                cmark_iter_free);
  std::vector<cmark_node*> nodes;
  for (cmark_event_type event{}; (event = cmark_iter_next(walk.get())) != CMARK_EVENT_DONE;) {
    if (event == CMARK_EVENT_ENTER) nodes.push_back(cmark_iter_get_node(walk.get()));
  }
  return nodes;
}

bool MarkdownTree::is_fenced(cmark_node* node) {
  int length = 0;
  int offset = 0;
  char sign = 0;
  return cmark_node_get_fenced(node, &length, &offset, &sign) != 0;
}

std::string_view first_line_of(std::string_view text) {
  const std::size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos) return text;
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

}  // namespace hopstage::literate
