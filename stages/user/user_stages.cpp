#include "stages/user/user_stages.hpp"

namespace hopstage {

struct UserStages::State {};

UserStages::UserStages(StageTable, const std::string&, Log) {
  throw Error(500, "bad-stage-folder", "users' stages are not built yet");
}
UserStages::~UserStages() = default;
std::shared_ptr<const StageTable> UserStages::table() { return nullptr; }

}  // namespace hopstage
