#include "server/service/stage_source.hpp"

#include <utility>

namespace hopstage {

StageSource::StageSource(StageTable compiled_in)
    : compiled_in_(std::make_shared<const StageTable>(std::move(compiled_in))) {}

std::shared_ptr<const StageTable> StageSource::current() {
  if (folder.empty()) return compiled_in_;
  {
    const std::lock_guard lock(mutex_);
    if (!users_) users_.emplace(*compiled_in_, folder, log, debugger_port);
  }
  return users_->table();
}

}  // namespace hopstage
