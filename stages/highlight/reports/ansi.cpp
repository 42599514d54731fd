// The source for a terminal, in the sixteen colours that every theme adapts.

#include "schema/base/text.hpp"
#include "stages/highlight/reports/reports.hpp"

namespace hopstage::highlight {
namespace {

std::string_view colour_of(Aspect aspect) {
  switch (aspect) {
    case Aspect::comment:
    case Aspect::markup:
      return "90";
    case Aspect::keyword:
    case Aspect::tag:
      return "33";
    case Aspect::string:
    case Aspect::regexp:
      return "32";
    case Aspect::number:
    case Aspect::label:
    case Aspect::property:
    case Aspect::attribute:
      return "35";
    case Aspect::function:
    case Aspect::service:
    case Aspect::method:
      return "94";
    case Aspect::class_:
    case Aspect::constructor:
    case Aspect::module:
    case Aspect::import:
    case Aspect::builtin:
      return "36";
    case Aspect::parameter:
      return "3";
    case Aspect::constant:
      return "96";
    case Aspect::global:
    case Aspect::error:
      return "31";
    default:
      return {};
  }
}

// A control character in a comment or string would be a command to the terminal, and a lone CR
// would let a line overwrite itself. Each shows as its picture.
void append_harmless(Buffer& out, std::string_view line) {
  constexpr char32_t kControlPictures = 0x2400;
  for (std::size_t index = 0; index < line.size();) {
    if ((line[index] >= ' ' && line[index] < '\x7F') || line[index] == '\t') {
      out.append(line[index++]);
      continue;
    }
    const char32_t point = next_code_point(line, index);
    const bool has_no_picture = (point >= 0x7F && point < 0xA0) || is_surrogate(point);
    std::string shown;
    append_code_point(shown, point < ' '      ? kControlPictures + point
                             : has_no_picture ? kReplacementCharacter
                                              : point);
    out.append(shown);
  }
}

}  // namespace

void write_ansi(const Annotated& text, const Excerpt& excerpt, Buffer& out) {
  for_each_run(text, excerpt, [&](std::uint32_t offset, std::string_view run, const Range* range) {
    const std::string_view colour = range != nullptr ? colour_of(range->aspect) : "";
    const bool is_site = range != nullptr && range->definition != kNone &&
                         text.ranges[text.definitions[range->definition].token].begin == offset;
    // Each line sets its own colours, as a pager may start anywhere.
    while (!run.empty()) {
      std::size_t end = std::min(run.find('\n'), run.size());
      const std::size_t next = std::min(end + 1, run.size());
      if (end != 0 && end != run.size() && run[end - 1] == '\r') --end;
      const bool styled = end != 0 && (is_site || !colour.empty());
      if (styled) {
        out.append(!is_site ? "\x1B[" : colour.empty() ? "\x1B[1" : "\x1B[1;");
        out.append(colour);
        out.append('m');
      }
      append_harmless(out, run.substr(0, end));
      if (styled) out.append("\x1B[0m");
      out.append(run.substr(end, next - end));
      run.remove_prefix(next);
    }
  });
}

}  // namespace hopstage::highlight
