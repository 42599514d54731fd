#include "server/hopc/hopc_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <initializer_list>
#include <utility>

#include "schema/base/error.hpp"
#include "schema/hopc/traits.hpp"
#include "schema/parse/file_kind.hpp"

namespace hopstage {

namespace {

constexpr const char* kDriverFlag = "--js-driver";
constexpr const char* kShowDriverFlag = "--js-show-driver";

bool has_any(const Words& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

bool names_javascript(std::string_view word) {
  return has_javascript_extension(word) || word.ends_with(".ts") || word.ends_with(".mts") ||
         word.ends_with(".ast.json") || word == "hopscript" /* after `--language` */ ||
         word == "--ast" || word == "--ast-file";
}

}  // namespace

HopcArguments::HopcArguments(Words words) : for_hopc_(std::move(words)) {
  const auto mark = std::ranges::find(for_hopc_, "--");
  for_bigloo_.assign(mark, for_hopc_.end());
  for_hopc_.erase(mark, for_hopc_.end());
}

bool HopcArguments::compile_javascript() const {
  return std::ranges::any_of(for_hopc_, names_javascript) &&
         !has_any(for_hopc_, {"-h", "--help", "--version", "--buildtag", "--configure",
                              kShowDriverFlag, "--js-drivers-list"});
}

bool HopcArguments::have_driver() const { return has_any(for_hopc_, {kDriverFlag}); }

Words HopcArguments::showing_driver() const {
  Words words = for_hopc_;
  words.emplace_back(kShowDriverFlag);
  return words;
}

Words HopcArguments::with_driver(const std::string& driver) const {
  Words words{kDriverFlag, driver};
  for (std::size_t index = 0; index < for_hopc_.size(); ++index) {
    if (for_hopc_[index] == kDriverFlag) {
      ++index;
    } else {
      words.push_back(for_hopc_[index]);
    }
  }
  words.insert(words.end(), for_bigloo_.begin(), for_bigloo_.end());
  return words;
}

HopcDriver::HopcDriver(std::string_view shown, std::string after, Release release, bool is_users)
    : after_(std::move(after)),
      by_ellipsis_(traits_of(release).takes_driver_ellipsis && !is_users) {
  boost::split(stages_, shown, [](char letter) { return letter == ','; });
  // The last stage turns the tree into the output.
  if (std::find(stages_.begin(), stages_.end() - 1, after_) == stages_.end() - 1) {
    Words places(stages_.begin(), stages_.end() - 1);
    // The URL of a user's own stage can hold a password.
    std::erase_if(places, [](const std::string& name) { return name.starts_with("http://"); });
    throw Error(400, "unknown-hopc-stage",
                fmt::format("--after: hopc's driver has no place after {}", quoted_excerpt(after_)))
        .hint(fmt::format("With these arguments, choose from: {}.", fmt::join(places, ", ")));
  }
  if (by_ellipsis_) return;
  // hopc finds a stage by name only in its optimising driver, which lacks these.
  if (!traits_of(release).takes_driver_ellipsis) {
    std::ranges::replace(stages_, "any", "tyflow");
    if (after_ == "any") after_ = "tyflow";
  } else if (has_any(stages_, {"any", "uninit.force"})) {
    throw Error(400, "driver-not-extensible",
                "this --js-driver has no room for the pipeline: `...` takes one stage, and hopc "
                "cannot be given its plain driver stage by stage")
        .hint("Leave --js-driver out, list its stages yourself, or add -O.");
  }
}

std::string HopcDriver::line_with(const std::string& bridge_path) const {
  if (by_ellipsis_) return fmt::format("...,{},{}", after_, bridge_path);
  Words stages = stages_;
  stages.insert(std::ranges::find(stages, after_) + 1, bridge_path);
  return fmt::format("{}", fmt::join(stages, ","));
}

}  // namespace hopstage
