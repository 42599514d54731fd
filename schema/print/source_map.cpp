#include "schema/print/source_map.hpp"

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
#include "schema/print/printer.hpp"

namespace hopstage {
namespace {

// Five bits to a digit, lowest first, with the sign in the very lowest.
void append_vlq(std::int64_t number, std::string& out) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr std::uint64_t kMore = 32;
  auto bits = static_cast<std::uint64_t>(number < 0 ? -number * 2 + 1 : number * 2);
  for (; bits >= kMore; bits /= kMore) out += kDigits[bits % kMore + kMore];
  out += kDigits[bits];
}

std::string encode(const std::vector<Mapping>& mappings, const LineIndex& printed_lines,
                   const LineIndex& source_lines) {
  std::string text;
  LineIndex::Point last_printed{0, 0};
  LineIndex::Point last_source{0, 0};
  for (const Mapping& mapping : mappings) {
    const LineIndex::Point printed = printed_lines.point(mapping.printed);
    const LineIndex::Point source = source_lines.point(mapping.source);
    if (printed.line > last_printed.line) {
      text.append(printed.line - last_printed.line, ';');
      last_printed.column = 0;
    } else if (!text.empty()) {
      text += ',';
    }
    append_vlq(std::int64_t{printed.column} - last_printed.column, text);
    append_vlq(0, text);  // There is one source.
    append_vlq(std::int64_t{source.line} - last_source.line, text);
    append_vlq(std::int64_t{source.column} - last_source.column, text);
    last_printed = printed;
    last_source = source;
  }
  return text;
}

}  // namespace

void print_source_map(Program& program, Buffer& out) {
  const std::optional<std::string_view> source = program.source();
  if (!source) throw needs_bridge("a source map needs the source's lines, and none was sent");
  // Printed into `out`, and then removed, so that the reply's limit holds for this text too.
  const std::size_t start = out.size();
  std::vector<Mapping> mappings;
  print_javascript(program, out, mappings);
  const nlohmann::ordered_json map = {
      {"version", 3},
      {"sources", {valid_utf8(program.file())}},
      {"sourcesContent", {valid_utf8(*source)}},
      {"names", nlohmann::ordered_json::array()},
      {"mappings", encode(mappings, LineIndex(out.view().substr(start)), program.lines())}};
  out.truncate(start);
  out.append(map.dump());
  out.append('\n');
}

}  // namespace hopstage
