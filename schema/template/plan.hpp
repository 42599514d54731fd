// A form translated for one program: its classes, slots and constants are looked up once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "schema/template/form.hpp"

namespace hopstage::templates {

struct Plan {
  struct Setting {
    enum class From : std::uint8_t { constant, position, name, nodes };
    From from;
    std::uint8_t slot;
    Value value;  // the program's if constant; otherwise the form's
  };
  struct Step {
    const ClassInfo* info = nullptr;  // null unless the part may be copied
    std::uint32_t first_setting = 0;
    std::uint32_t setting_count = 0;
    Value global;  // the name, if the part is a global
  };

  Plan(const Form& source, Program& program);

  std::span<const Setting> settings_of(const Step& step) const {
    return std::span(settings).subspan(step.first_setting, step.setting_count);
  }

  std::vector<Setting> settings;
  std::vector<Step> steps;   // one for each part
  std::vector<Value> names;  // by the form's symbol; each use gives the form's own names new ones
  std::vector<std::uint32_t> around_holes;  // the parts with a field that a filling decides
};

// A value of the form's that holds no node, as a value of the program's.
Value translate_constant(const Program& from, Value value, Program& to);

}  // namespace hopstage::templates
