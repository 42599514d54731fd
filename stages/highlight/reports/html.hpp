// The highlighted source as HTML. A link's classes are its aspects, and a definition's id is its
// anchor.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "schema/base/buffer.hpp"
#include "schema/source/record.hpp"
#include "stages/highlight/reports/excerpt.hpp"

namespace hopstage::highlight {

// A token's link to another page of a site.
struct OuterLink {
  std::string href;
  Aspect aspect;
};
using OuterLinks = std::map<TokenId, OuterLink>;

// What stands in the margin of a line.
struct LineNote {
  std::string_view kind;  // its class
  std::string label;
  std::string title;
};

struct PageNotes {
  std::string summary;
  std::map<std::size_t, LineNote> lines;  // from 1
};

struct PageOptions {
  std::string_view css;  // a style sheet's URL, in place of the built-in style
  std::string_view url;  // in a site, the page's own from the site's folder
  const OuterLinks* links = nullptr;
  const PageNotes* notes = nullptr;
};

// What the frame of every page is filled with.
struct PageParts {
  std::string_view title;
  std::string summary;
  std::function<void(Buffer&)> write_body;
  std::string outline;  // its headings and lists; empty for none
};

// Safe in text and in a quoted attribute.
void append_escaped(Buffer& out, std::string_view text);
// "#anchor", as a URL spells it.
void append_fragment(Buffer& out, const Definition& definition);
// The definitions worth listing: functions, classes and their members, and the file's variables.
bool is_outlined(const Annotated& text, const Definition& definition);

// The way up from a page to its site's folder: "", "../"...
std::string root_url(std::string_view page);
// Whether the URL's meaning depends on the page's folder.
bool is_relative_url(std::string_view url);

std::string built_in_style();
std::string_view built_in_script();

// `page` is null for a fragment.
void write_code(const Annotated& text, const Excerpt& excerpt, const PageOptions* page,
                Buffer& out);
// Whole lines that follow one another, each less its margin. With no number for the first, they are
// a sample, which has no links and no ids.
void write_block(const Annotated& text, std::span<const Span> lines,
                 std::optional<std::size_t> first_line, const OuterLinks* links, Buffer& out);
std::string outline_of(const Annotated& text, const Excerpt& excerpt, std::string_view heading);
void write_frame(const PageParts& parts, const PageOptions& options, Buffer& out);
void write_page(const Annotated& text, const Excerpt& excerpt, const PageOptions& options,
                Buffer& out);

}  // namespace hopstage::highlight
