#include "stages/user/user_stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "schema/base/text.hpp"
#include "stages/user/command/command_stage.hpp"
#include "stages/user/process/asked_tree.hpp"
#include "stages/user/process/stage_file.hpp"
#include "stages/user/rules/rule_file.hpp"
#include "stages/user/script/node_pool.hpp"
#include "stages/user/script/script_stage.hpp"

namespace hopstage {
namespace {

using Listing = std::map<std::string, FileStamp>;  // by file name

// Empty for an executable.
std::string_view known_ending(std::string_view file) {
  for (const std::string_view ending : {".js", ".mjs", ".yaml", ".yml"}) {
    if (file.ends_with(ending)) return ending;
  }
  return {};
}

std::string stage_name(const std::string& file) {
  return file.substr(0, file.size() - known_ending(file).size());
}

// A name goes into URLs and into hopc's list of drivers as it is.
bool is_stage_name(std::string_view name) {
  return std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  });
}

// Modules that stages share, and what editors leave about.
bool is_private(std::string_view file) {
  return file.starts_with('_') || file.starts_with('.') || file.starts_with('#') ||
         file.ends_with('~');
}

}  // namespace

struct UserStages::State {
  Listing list() const {
    Listing found;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end;
         entry.increment(failure)) {
      std::string file = entry->path().filename();
      if (is_private(file)) continue;
      const FileStamp stamp = FileStamp::of(entry->path());
      if (stamp.exists()) found.emplace(std::move(file), stamp);
    }
    // To carry on would let a built-in stage stand in for the user's own.
    if (failure) {
      throw Error(500, "bad-stage-folder",
                  fmt::format("cannot read the stages in {}: {}", printable(folder.native()),
                              failure.message()));
    }
    return found;
  }

  Stage stage_from(const std::string& file) const {
    const std::string path = folder / file;
    Stage stage{.name = stage_name(file),
                .summary = summary_of(path),
                .open_ended = true,
                .origin = valid_utf8(path)};
    if (stage.summary.empty()) stage.summary = "From " + file;
    if (known_ending(file).empty()) {
      stage.run = std::bind_front(run_command_stage, path);
      stage.needs = [path](const Deadline&) { return needs_of(tree_of_command(path)); };
    } else if (known_ending(file).starts_with(".y")) {
      make_rule_stage(stage, path);
    } else {
      stage.run = [path, pool = workers](Program& program, Context& context) {
        run_script_stage(path, *pool, program, context);
      };
      stage.needs = [path, pool = workers](const Deadline& deadline) {
        return needs_of(tree_of_script(path, *pool, deadline));
      };
    }
    return stage;
  }

  // Says why a file that looks meant as a stage is not one.
  bool is_stage(const std::string& file, const FileStamp& stamp, bool is_news) const {
    const std::string path = folder / file;
    const auto pass_over = [&](std::string_view reason) {
      if (is_news) log(fmt::format("{} is not a stage: {}", printable(path), reason));
      return false;
    };
    if (known_ending(file).empty() && !stamp.executable) {
      return is_news && opening_of(path).starts_with("#!") &&
             pass_over("it is not executable (chmod +x)");
    }
    return is_stage_name(file) || pass_over("a name takes only letters, digits, -, _ and dots");
  }

  void rebuild(Listing found) {
    auto rebuilt = std::make_shared<StageTable>(built_in);
    std::map<std::string, std::string> claimed;  // the file of each name
    for (const auto& [file, stamp] : found) {
      const auto before = listing.find(file);
      const bool is_news = before == listing.end() || before->second != stamp;
      if (!is_stage(file, stamp, is_news)) continue;
      Stage stage = stage_from(file);
      if (const auto [other, first] = claimed.emplace(stage.name, file); !first) {
        stage.summary = fmt::format("{} and {} both name the stage {}: rename or remove one",
                                    other->second, file, stage.name);
        const Error ambiguous(500, "ambiguous-stage", stage.summary);
        stage.needs = [ambiguous](const Deadline&) -> Needs { throw Error(ambiguous); };
        stage.run = [ambiguous](Program&, Context&) { throw Error(ambiguous); };
        log(stage.summary);
      } else if (is_news && built_in.find(stage.name) != nullptr) {
        log(fmt::format("{} takes the place of the built-in stage {}", printable(stage.origin),
                        stage.name));
      } else if (is_news && table) {
        log(fmt::format("stage {} is now {}", stage.name, printable(stage.origin)));
      }
      rebuilt->add(std::move(stage));
    }
    for (const auto& [name, file] : files) {
      if (!claimed.contains(name)) log(fmt::format("the stage in {} has gone", file));
    }
    files = std::move(claimed);
    listing = std::move(found);
    table = std::move(rebuilt);
    workers->drop_stale();
  }

  StageTable built_in;
  std::filesystem::path folder;
  Log log;
  std::shared_ptr<NodePool> workers;
  std::mutex mutex;
  Listing listing;
  std::map<std::string, std::string> files;
  std::shared_ptr<const StageTable> table;
};

UserStages::UserStages(StageTable built_in, const std::string& folder, Log log,
                       std::optional<int> debugger_port)
    : state_(std::make_unique<State>()) {
  std::error_code ignored;  // listing the folder will say what is wrong
  state_->folder = std::filesystem::absolute(folder, ignored);
  if (state_->folder.filename() == ".") state_->folder = state_->folder.parent_path();
  state_->built_in = std::move(built_in);
  state_->workers = std::make_shared<NodePool>(log, debugger_port);
  state_->log = std::move(log);
  table();
}

UserStages::~UserStages() = default;

std::shared_ptr<const StageTable> UserStages::table() {
  Listing found = state_->list();
  const std::scoped_lock lock(state_->mutex);
  if (!state_->table || found != state_->listing) state_->rebuild(std::move(found));
  return state_->table;
}

}  // namespace hopstage
