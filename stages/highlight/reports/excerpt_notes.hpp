// What an excerpt with dependencies needs and lacks.
#pragma once

#include "stages/highlight/reports/excerpt.hpp"

namespace hopstage::highlight {

// Comment lines that name each such thing and say why; empty if there is none.
std::string not_followed(const Annotated& text, const Excerpt& excerpt);

}  // namespace hopstage::highlight
