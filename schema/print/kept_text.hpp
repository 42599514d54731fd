// What the printer needs to write new code amid the text of a file. See schema/keep/.
#pragma once

#include <string_view>

#include "schema/graph/program.hpp"
#include "schema/print/precedence.hpp"

namespace hopstage::print {

// The habits of a file, which new code follows. The defaults are those of `emit=formatted`.
struct Style {
  std::string_view line_end = "\n";
  std::string_view indent = "  ";
  char quote = '"';
  bool semicolons = true;
};

// The printer offers it each of these parts first. One that returns false has written nothing.
class KeptText {
 public:
  virtual bool expression(Node node, Level level) = 0;
  virtual bool function_body(Node function) = 0;
  virtual bool block(Node node) = 0;
  virtual bool class_element(Node node) = 0;
  virtual void statement(Node node) = 0;

  virtual bool has_text(Node node) const = 0;
  virtual bool follows_blank_line(Node statement) const = 0;
  virtual Style style() const = 0;
  // The indentation that new lines start from.
  virtual std::string_view margin() const = 0;

 protected:
  ~KeptText() = default;
};

}  // namespace hopstage::print
