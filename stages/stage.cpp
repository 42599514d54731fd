#include "stages/stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "schema/base/text.hpp"

namespace hopstage {
namespace {

// A report's name becomes part of a URL and of a file name.
bool is_report_name(std::string_view name) {
  constexpr std::size_t kLongest = 64;
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  return !name.empty() && name.size() <= kLongest && name.front() != '.' && name != "request" &&
         std::ranges::all_of(name, allowed);
}

}  // namespace

std::string Message::line() const {
  return place ? fmt::format("{}: {}", place->label(), valid_utf8(text)) : valid_utf8(text);
}

Context::Context(std::string stage, Options options, Remarks& remarks,
                 std::optional<std::string_view> only_report, Input input)
    : stage_(std::move(stage)),
      options_(std::move(options)),
      remarks_(&remarks),
      only_report_(only_report),
      input_(std::move(input)) {}

std::string_view Context::option(std::string_view name) const {
  const auto found = options_.find(name);
  return found != options_.end() ? found->second : std::string_view();
}

void Context::message(std::string text) {
  remarks_->messages.push_back({stage_, std::move(text), std::nullopt});
}

void Context::note(Node at, std::string text) {
  std::optional<Place> place = at.program().place(at);
  if (place) place->excerpt = {};
  remarks_->messages.push_back({stage_, std::move(text), std::move(place)});
}

void Context::finding(Node at, Finding finding) {
  if (!at) throw Error(422, "bad-finding", "a finding's node is null");
  remarks_->findings.push_back(place_finding(at.program(), at, stage_, std::move(finding)));
}

void Context::finding(Program& program, Finding finding) {
  remarks_->findings.push_back(place_finding(program, {}, stage_, std::move(finding)));
}

void Context::publish(std::string name, std::string content_type, Buffer body) {
  const auto in_header = [](char letter) { return letter >= ' ' && letter < 0x7F; };
  if (!is_report_name(name)) {
    throw Error(422, "bad-report", fmt::format("{} cannot name a report", quoted_excerpt(name)))
        .hint("Use up to 64 letters, digits, `-`, `_` and inner dots; `request` is taken.");
  }
  if (content_type.size() > 200 || !std::ranges::all_of(content_type, in_header)) {
    throw Error(422, "bad-report",
                fmt::format("{} is not a content type", quoted_excerpt(content_type)));
  }
  std::erase_if(remarks_->reports, [&](const Report& report) { return report.name == name; });
  const std::size_t held_bytes = body.capacity();
  remarks_->reports.push_back(
      {stage_, std::move(name), std::move(content_type), std::move(body), nullptr, held_bytes});
}

void Context::publish_later(std::string name, std::string content_type, std::size_t held_bytes,
                            Report::Writer write) {
  publish(std::move(name), std::move(content_type), Buffer());
  remarks_->reports.back().write_later = std::move(write);
  remarks_->reports.back().held_bytes = held_bytes;
}

}  // namespace hopstage
