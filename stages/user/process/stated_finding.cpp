#include "stages/user/process/stated_finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"

namespace hopstage {
namespace {

using nlohmann::json;

Error misstated(std::string message) { return {422, "bad-finding", std::move(message)}; }

void check_members(const json& object, std::string_view what,
                   const std::vector<std::string_view>& known) {
  if (!object.is_object()) throw misstated(fmt::format("{} must be an object", what));
  for (const auto& member : object.items()) {
    if (std::ranges::count(known, member.key()) != 0) continue;
    throw misstated(fmt::format("{} has no member {}", what, quoted_excerpt(member.key())))
        .hint(suggest_nearest(member.key(), known));
  }
}

// Null if it is absent.
const json& member_of(const json& object, const char* name) {
  static const json absent;
  const auto found = object.find(name);
  return found != object.end() ? *found : absent;
}

std::string text_member(const json& object, const char* name, const char* otherwise = nullptr) {
  const json& member = member_of(object, name);
  if (member.is_null() && otherwise != nullptr) return otherwise;
  if (!member.is_string()) throw misstated(fmt::format("a finding's `{}` must be text", name));
  return member.get<std::string>();
}

std::optional<Span> span_member(const json& object) {
  const json& span = member_of(object, "span");
  if (span.is_null()) return std::nullopt;
  const auto is_offset = [](const json& end) {
    return end.is_number_unsigned() && end.get<std::uint64_t>() <= UINT32_MAX;
  };
  if (!span.is_array() || span.size() != 2 || !is_offset(span[0]) || !is_offset(span[1])) {
    throw misstated("a finding's span must be two whole numbers, from 0");
  }
  return Span{span[0].get<std::uint32_t>(), span[1].get<std::uint32_t>()};
}

Severity severity_named(const std::string& name) {
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    if (name == name_of(severity)) return severity;
  }
  throw misstated("a finding's severity is `error`, `warning` or `note`, not " +
                  quoted_excerpt(name));
}

Fix read_fix(const json& stated) {
  if (stated.is_null()) return {};
  if (stated.is_string()) return {.edits = {{.text = stated.get<std::string>()}}};
  check_members(stated, "a fix that is not text", {"description", "edits"});
  const json& edits = member_of(stated, "edits");
  if (!edits.is_array()) throw misstated("a fix's `edits` must be an array");
  Fix fix{.description = text_member(stated, "description", "")};
  for (const json& edit : edits) {
    check_members(edit, "a fix's edit", {"span", "text"});
    fix.edits.push_back({text_member(edit, "text"), span_member(edit)});
  }
  return fix;
}

}  // namespace

Finding read_finding(const json& stated) {
  check_members(stated, "a finding", {"severity", "code", "message", "node", "span", "fix"});
  return {.severity = severity_named(text_member(stated, "severity", "warning")),
          .code = text_member(stated, "code", ""),
          .message = text_member(stated, "message"),
          .span = span_member(stated),
          .fix = read_fix(member_of(stated, "fix"))};
}

}  // namespace hopstage
