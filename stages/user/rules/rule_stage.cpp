#include <memory>
#include <mutex>

#include "schema/base/files.hpp"
#include "stages/user/rules/rule_file.hpp"

namespace hopstage {
namespace {

// A file that changes gets a new stage, so one reading is enough.
class ReadOnce {
 public:
  explicit ReadOnce(std::string path) : path_(std::move(path)) {}

  const Rulebook& rules() {
    const std::scoped_lock lock(mutex_);
    if (!rules_) rules_ = read_rule_file(read_file(path_).view(), path_);
    return *rules_;
  }

 private:
  std::string path_;
  std::mutex mutex_;
  std::optional<Rulebook> rules_;
};

}  // namespace

void make_rule_stage(Stage& stage, const std::string& path) {
  stage.open_ended = false;
  stage.options = {{"fix", "true", "Apply the rules' fixes", {"false", "true"}}};
  stage.run = [file = std::make_shared<ReadOnce>(path)](Program& program, Context& context) {
    file->rules().apply(program, context, context.flag("fix"));
  };
}

}  // namespace hopstage
