// A document's prose as HTML. Raw HTML is left out, and so is a link that would run a script.
#pragma once

#include <functional>
#include <set>

#include "schema/literate/document.hpp"

namespace hopstage::literate {

struct Heading {
  int level;
  std::string text;
  std::string id;  // letters, digits, `-` and `_`
};

struct Prose {
  std::string html;
  std::vector<Heading> headings;
};

// What a link or an image leads to instead.
using UrlRewriter = std::function<std::string(std::string_view url, bool is_image)>;

struct ProseOptions {
  std::function<std::string(const Block&)> html_of;
  UrlRewriter url_for;  // may be absent
  std::set<std::string, std::less<>> taken_ids;
};

Prose render_prose(const Document& document, ProseOptions options);

}  // namespace hopstage::literate
