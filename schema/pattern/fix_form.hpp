// A fix, as a template with a hole for each thing that a match must give it.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "schema/pattern/sample.hpp"
#include "schema/template/template.hpp"

namespace hopstage::patterns {

struct FixForm {
  struct Blank {
    std::string_view name;  // a hole, or a name that the fix does not declare
    Occurrence::As as;
    bool is_repeat = false;  // an earlier blank has taken the nodes
  };

  // Raises `bad-fix` (400).
  explicit FixForm(std::string_view javascript);

  bool is_removal() const { return sample.statements().empty(); }

  Sample sample;
  std::vector<Blank> blanks;  // in the order of the template's holes
  std::unique_ptr<Template> code;
  // What it does outside functions of its own, and so needs of the function around it.
  bool awaits = false;
  bool yields = false;
  bool returns = false;
};

}  // namespace hopstage::patterns
