#include "schema/base/limits.hpp"

#include "schema/base/error.hpp"
#include "schema/base/memory_account.hpp"

namespace hopstage {

void Deadline::check() const {
  MemoryAccount::check();
  if (cancelled != nullptr && cancelled->load(std::memory_order_relaxed)) {
    throw Error(499, "cancelled", "the client left before the reply was ready");
  }
  if (time != Clock::time_point::max() && Clock::now() > time) {
    throw Error(503, "stage-timeout", "the stages ran past their time limit (--stage-timeout)");
  }
}

}  // namespace hopstage
