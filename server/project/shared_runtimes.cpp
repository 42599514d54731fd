#include "server/project/shared_runtimes.hpp"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <vector>

#include "server/http/url.hpp"
#include "stages/pipeline/pipeline_text.hpp"

namespace hopstage {

namespace {

std::vector<std::string> parts_of(std::string_view text, char separator) {
  std::vector<std::string> parts;
  return boost::split(parts, text, [=](char letter) { return letter == separator; });
}

// A parsed step cannot tell an empty `runtime=` from the default.
bool gives_runtime(std::string_view step) {
  const std::vector<std::string> parts = parts_of(step, ';');
  return std::any_of(parts.begin() + 1, parts.end(), [](std::string_view setting) {
    return percent_decode(setting.substr(0, setting.find('='))) == "runtime";
  });
}

}  // namespace

std::string with_shared_runtimes(std::string_view pipeline, const StageTable& table,
                                 const Limits& limits,
                                 const std::function<std::string(const Stage&)>& path_for) {
  const std::vector<Step> steps = parse_pipeline(pipeline, table, limits);
  std::vector<std::string> texts = parts_of(pipeline, '+');
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Stage& stage = *steps[index].stage;
    if (stage.runtime && !gives_runtime(texts[index])) {
      texts[index] += ";runtime=" + percent_encode(path_for(stage));
    }
  }
  return boost::join(texts, "+");
}

}  // namespace hopstage
