// Users' text and numbers as JavaScript tokens. Whatever the text holds, it stays one token.
#pragma once

#include <string_view>

#include "schema/base/buffer.hpp"

namespace hopstage::print {

// Fit to follow a dot: ASCII only, and reserved words too.
bool is_plain_name(std::string_view text);
// Fit to name a variable or a label.
bool is_identifier(std::string_view text);
// `#name`.
bool is_private_spelling(std::string_view text);

void append_string(std::string_view text, Buffer& out, char quote = '"');
// What stands between the substitutions of a template, to give this cooked text.
void append_template_text(std::string_view text, Buffer& out);
// True if this raw text can stand in a template as it is.
bool is_raw_template_text(std::string_view text);
// False if no literal has this pattern and these flags.
bool append_regexp(std::string_view pattern, std::string_view flags, Buffer& out);
// The shortest digits that read back as this double. hopc tells `1.0` from `1`, so a point stays.
void append_real(double magnitude, Buffer& out);

}  // namespace hopstage::print
