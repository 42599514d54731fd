// The reports other than HTML.
#pragma once

#include "schema/base/buffer.hpp"
#include "stages/highlight/reports/excerpt.hpp"

namespace hopstage {
class LineIndex;
}

namespace hopstage::highlight {

void write_tokens(const Annotated& text, const Excerpt& excerpt, const LineIndex& lines,
                  Buffer& out);
void write_definitions(const Annotated& text, const Excerpt& excerpt, const LineIndex& lines,
                       Buffer& out);
void write_ansi(const Annotated& text, const Excerpt& excerpt, Buffer& out);

}  // namespace hopstage::highlight
