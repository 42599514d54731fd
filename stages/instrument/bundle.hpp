// Joins the embedded CommonJS files of a runtime into one piece of code.
//
// The files share one scope. Three kinds of top-level statement are left out, however they are
// laid out:
//
//   const { a } = require("./file.js");             that file comes first, once
//   const { A } = require("hopstage:constants");    becomes `const A = VALUE;`
//   module.exports = { b };
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace hopstage {

// A value that C++ and a runtime must agree on.
struct Constant {
  Constant(std::string constant_name, double number);
  Constant(std::string constant_name, std::string_view text);

  std::string name;
  std::string literal;
};

class Bundle {
 public:
  explicit Bundle(std::vector<Constant> constants = {}) : constants_(std::move(constants)) {}

  // Adds a file, by its path from the project's root, and gives the first name that it exports.
  // A missing file or constant, or a name that two files declare, is a std::logic_error.
  std::string add(const std::string& path);
  // Without comments or indentation.
  const std::string& code() const { return code_; }

 private:
  void declare(std::string_view name, const std::string& path);
  void add_constant(std::string_view name, const std::string& path);

  std::vector<Constant> constants_;
  std::set<std::string> paths_;
  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> used_constants_;
  std::string code_;
};

// For `Shared.compile`: the body of a function that returns the file's first export.
std::string bundled_body(const std::string& path, std::vector<Constant> constants = {});

}  // namespace hopstage
