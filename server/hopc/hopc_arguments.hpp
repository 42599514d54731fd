// What must be known of hopc's command line, and the driver that holds the bridge.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schema/classes/class_table.hpp"

namespace hopstage {

using Words = std::vector<std::string>;

class HopcArguments {
 public:
  explicit HopcArguments(Words words);

  // False for a question such as `--version`, and for linking or compiling Scheme.
  bool compile_javascript() const;
  bool have_driver() const;

  Words showing_driver() const;
  // In place of the user's own `--js-driver`.
  Words with_driver(const std::string& driver) const;

 private:
  Words for_hopc_;
  Words for_bigloo_;  // From `--` on. hopc does not read them.
};

// hopc's driver for some arguments, with a place for one more stage.
class HopcDriver {
 public:
  // `shown` is what `--js-show-driver` printed. Throws `Error` if it has no stage `after`, or if
  // that release would not take it back.
  HopcDriver(std::string_view shown, std::string after, Release release, bool is_users);

  // False if it ends in JavaScript for a browser, which cannot load a library.
  bool makes_native_code() const { return stages_.back() == "scheme"; }
  // The value for `--js-driver`. The path must hold no comma.
  std::string line_with(const std::string& bridge_path) const;

 private:
  Words stages_;
  std::string after_;
  bool by_ellipsis_;
};

}  // namespace hopstage
