#include "stages/findings/text_edits.hpp"

#include <algorithm>

#include "schema/parse/recorded.hpp"
#include "schema/print/printer.hpp"

namespace hopstage {
namespace {

// What lies between the runs of source that were copied, in order, from outside the places.
std::vector<Replacement> changes_around(Program& program, std::span<const Span> places) {
  Buffer printed;
  std::vector<Mapping> mappings;
  print_javascript(program, printed, mappings);
  std::vector<Replacement> changes;
  std::size_t read = 0;
  std::size_t written = 0;
  const auto keep = [&](std::size_t begin, std::size_t end, std::size_t at) {
    if (begin != read || at != written) {
      changes.push_back(
          {std::string(printed.view().substr(written, at - written)),
           Span{static_cast<std::uint32_t>(read), static_cast<std::uint32_t>(begin)}});
    }
    read = end;
    written = at + end - begin;
  };
  for (const Mapping& run : mappings) {
    if (run.kept == 0 || run.source < read) continue;
    const std::size_t end = run.source + run.kept;
    auto place = std::ranges::upper_bound(places, run.source, {}, &Span::end);
    for (std::size_t begin = run.source; begin < end; begin = place++->end) {
      const std::size_t stop =
          place == places.end() ? end : std::min<std::size_t>(end, place->begin);
      if (begin < stop) keep(begin, stop, run.printed + begin - run.source);
      if (stop == end) break;
    }
  }
  const std::size_t size = program.source().value_or("").size();
  keep(size, size, printed.size());
  return changes;
}

}  // namespace

std::vector<Fix> fixes_at(Program& program, std::span<const Span> places) {
  std::vector<Fix> fixes(places.size());
  const SourceRecord& record = source_record(program);
  std::vector<bool> entangled(places.size());
  for (Replacement& change : changes_around(program, places)) {
    const Span span = change.span.value_or(Span());
    auto place = std::ranges::upper_bound(places, span.begin, {}, &Span::end);
    const auto past = std::ranges::lower_bound(places, span.end, {}, &Span::begin);
    if (past - place > 1) {
      for (; place != past; ++place) entangled[place - places.begin()] = true;
      continue;
    }
    // One between places is for the next if that follows at once, as a `;` before a new bracket is.
    const bool follows =
        place == places.end() || (place >= past && place != places.begin() &&
                                  record.token_from(span.end) != record.token_from(place->begin));
    fixes[place - places.begin() - (follows ? 1 : 0)].edits.push_back(std::move(change));
  }
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (entangled[index]) fixes[index] = {};
  }
  return fixes;
}

}  // namespace hopstage
