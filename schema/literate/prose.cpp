#include "schema/literate/prose.hpp"

#include <fmt/core.h>
#include <unicase.h>
#include <unictype.h>

#include <cstdlib>
#include <map>

#include "schema/base/text.hpp"
#include "schema/literate/markdown_tree.hpp"

namespace hopstage::literate {
namespace {

std::string words_in(cmark_node* heading) {
  std::string words;
  for (cmark_node* node : MarkdownTree::nodes_in(heading)) {
    const cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_TEXT || type == CMARK_NODE_CODE) words += cmark_node_get_literal(node);
    if (type == CMARK_NODE_SOFTBREAK) words += ' ';
  }
  return words;
}

// As on GitHub, so that a document's own links to its headings hold.
std::string slug_of(std::string_view words) {
  std::string slug;
  for (std::size_t index = 0; index < words.size();) {
    const char32_t point = next_code_point(words, index);
    if (point == ' ' || point == '-') slug += '-';
    if (point == '_' || uc_is_alnum(point)) append_code_point(slug, uc_tolower(point));
  }
  return slug.empty() ? "section" : slug;
}

// The one kind of node whose HTML is written as it stands.
cmark_node* own_html(cmark_node_type type, const std::string& html) {
  cmark_node* const node = cmark_node_new(type);
  cmark_node_set_on_enter(node, html.c_str());
  return node;
}

}  // namespace

Prose render_prose(const Document& document, ProseOptions options) {
  const MarkdownTree tree(document.text());
  Prose prose;
  std::map<std::string, std::size_t> repeats;
  auto block = document.blocks().begin();
  for (cmark_node* node : MarkdownTree::nodes_in(tree.root())) {
    const cmark_node_type type = cmark_node_get_type(node);
    if (MarkdownTree::is_fenced(node)) {
      cmark_node_replace(node, own_html(CMARK_NODE_CUSTOM_BLOCK, options.html_of(*block++)));
      cmark_node_free(node);
    } else if (type == CMARK_NODE_HEADING) {
      Heading heading{cmark_node_get_heading_level(node), words_in(node)};
      const std::string slug = slug_of(heading.text);
      for (heading.id = slug; !options.taken_ids.insert(heading.id).second;) {
        heading.id = fmt::format("{}-{}", slug, ++repeats[slug]);
      }
      cmark_node_prepend_child(node, own_html(CMARK_NODE_CUSTOM_INLINE,
                                              fmt::format(R"(<span id="{}"></span>)", heading.id)));
      prose.headings.push_back(std::move(heading));
    } else if (options.url_for && (type == CMARK_NODE_LINK || type == CMARK_NODE_IMAGE)) {
      cmark_node_set_url(
          node, options.url_for(cmark_node_get_url(node), type == CMARK_NODE_IMAGE).c_str());
    }
  }
  const std::unique_ptr<char, void (*)(void*)> html(
      cmark_render_html(tree.root(), CMARK_OPT_DEFAULT, tree.extensions()), std::free);
  prose.html = html.get();
  return prose;
}

}  // namespace hopstage::literate
