// The reports of a Markdown document.
#pragma once

#include "schema/literate/prose.hpp"
#include "stages/highlight/reports/html.hpp"

namespace hopstage::highlight {

// The same tokens over the document's own text, where its program has blanks.
Annotated over_document(Annotated text, const literate::Document& document);

struct ShownDocument {
  const literate::Document& document;
  const Annotated& text;   // from over_document
  bool is_program = true;  // if not, `text` has no tokens
  literate::UrlRewriter url_for;
};

// The document's own text, with HTML in place of the program's blocks.
void write_markdown(const ShownDocument& shown, const OuterLinks* links, Buffer& out);
// `page` is null for a fragment.
void write_document(const ShownDocument& shown, const PageOptions* page, Buffer& out);

}  // namespace hopstage::highlight
