// A file that is written under a hidden name, so that a reader sees all of it or none.

#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string_view>

#include "stages/user/process/child_process.hpp"

namespace hopstage {

// Throws `std::system_error`, with `errno`, unless a call succeeded.
void check_call(bool succeeded);

// It is safe after `fork`.
bool write_from_start(int file, std::string_view text);

// It is removed unless it takes its place. Each call throws `std::system_error`.
class Draft {
 public:
  Draft(std::filesystem::path target, mode_t mode);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  int number() const { return file_.number(); }
  void take_place();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace hopstage
