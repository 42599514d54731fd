#include "stages/pipeline/pipeline_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/url/decode_view.hpp>
#include <boost/url/pct_string_view.hpp>

#include "schema/base/text.hpp"

namespace hopstage {
namespace {

// Takes the text up to the separator off the front of `rest`.
std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

std::string decode(std::string_view text) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (encoded) return encoded->decode();
  throw Error(400, "bad-pipeline",
              fmt::format("{} has a `%` without two hex digits", quoted_excerpt(text)))
      .hint("Write a percent sign as %25.");
}

void check_option(const Stage& stage, const std::string& name, const std::string& value) {
  const auto option = std::ranges::find(stage.options, name, &Option::name);
  if (option == stage.options.end()) {
    if (stage.open_ended) return;
    throw Error(400, "unknown-option",
                fmt::format("stage {} has no option {}", stage.name, quoted_excerpt(name)))
        .hint(stage.options.empty() ? "It takes no options."
                                    : suggest_nearest_named(name, stage.options));
  }
  if (!option->choices.empty() && std::ranges::count(option->choices, value) == 0) {
    throw Error(
        400, "bad-option",
        fmt::format("option {} of stage {} cannot be {}", name, stage.name, quoted_excerpt(value)))
        .hint(fmt::format("Choose from: {}.", fmt::join(option->choices, ", ")));
  }
}

Step parse_step(std::string_view text, const StageTable& table) {
  const std::string name = decode(take_until(text, ';'));
  Step step{table.find(name), {}};
  if (step.stage == nullptr) {
    throw Error(404, "unknown-stage", fmt::format("there is no stage {}", quoted_excerpt(name)))
        .hint(suggest_nearest_named(name, table.stages()) +
              " `hopstage stages` and GET /stages list them all.");
  }
  while (!text.empty()) {
    std::string_view setting = take_until(text, ';');
    if (setting.empty()) continue;
    const bool bare = setting.find('=') == std::string_view::npos;
    const std::string key = decode(take_until(setting, '='));
    const std::string value = bare ? "true" : decode(setting);
    check_option(*step.stage, key, value);
    if (!step.options.emplace(key, value).second) {
      throw Error(400, "bad-option",
                  fmt::format("stage {} is given option {} twice", name, quoted_excerpt(key)));
    }
  }
  for (const Option& option : step.stage->options) {
    step.options.emplace(option.name, option.default_value);
  }
  return step;
}

}  // namespace

std::vector<Step> parse_pipeline(std::string_view text, const StageTable& table,
                                 const Limits& limits) {
  const std::size_t length = std::ranges::count(text, '+') + 1;
  if (length > limits.max_pipeline) {
    throw Error(413, "pipeline-too-long",
                fmt::format("the pipeline has {} stages, and the limit is {} (--max-pipeline)",
                            length, limits.max_pipeline));
  }
  std::vector<Step> steps;
  while (steps.size() < length) {
    const std::string_view step = take_until(text, '+');
    if (step.empty()) {
      throw Error(400, "bad-pipeline",
                  fmt::format("stage {} of the pipeline has no name", steps.size() + 1))
          .hint("A pipeline is stage+stage;option=value+stage. Write a plus in a value as %2B.");
    }
    steps.push_back(parse_step(step, table));
  }
  return steps;
}

}  // namespace hopstage
