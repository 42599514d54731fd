#include "schema/pattern/fix_form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "schema/graph/walker.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage::patterns {

// Each use of a hole or of a free name becomes a hole of its own, since it needs its own nodes.
FixForm::FixForm(std::string_view javascript) : sample(javascript, "fix") {
  using As = Occurrence::As;
  if (sample.is_module()) throw sample.refusal({}, "a fix cannot hold `import` or `export`");
  for (const Node statement : sample.statements()) {
    walk(
        statement, [](hopstage::J2SFun, Cursor& cursor) { cursor.skip_children(); },
        [&](hopstage::J2SReturn) { returns = true; },
        [&](hopstage::J2SYield pause) { (pause.flag(Field::await) ? awaits : yields) = true; });
  }
  std::vector<std::string> hole_names;
  std::map<std::uint32_t, Blank> renamed;  // by offset
  for (const Occurrence& each : sample.occurrences()) {
    if (!sample.declares(each.hole)) {
      renamed.emplace(each.node.loc().payload(), Blank{each.hole, each.as});
    } else if (std::ranges::count(blanks, each.hole, &Blank::name) == 0) {
      blanks.push_back(
          {each.hole, sample.has(each.hole, As::parameter) ? As::parameter : As::declaration});
      hole_names.emplace_back(each.hole.substr(1));
    }
  }
  for (const Binding& binding : sample.bindings().bindings()) {
    if (binding.kind != BindingKind::global || binding.name == "arguments") continue;
    for (const Use& use : binding.uses)
      renamed.emplace(use.loc.payload(), Blank{binding.name, As::value});
  }

  std::string text;
  std::size_t copied = 0;
  for (auto& [offset, blank] : renamed) {
    if (!javascript.substr(offset).starts_with(blank.name)) {
      throw sample.refusal({}, fmt::format("write the name `{}` without an escape", blank.name));
    }
    blank.is_repeat = std::ranges::count(blanks, blank.name, &Blank::name) != 0;
    blanks.push_back(blank);
    hole_names.push_back(fmt::format("blank${}", offset));
    text += fmt::format("{}${}", javascript.substr(copied, offset - copied), hole_names.back());
    copied = offset + blank.name.size();
  }
  code = std::make_unique<Template>(text += javascript.substr(copied), std::move(hole_names));
}

}  // namespace hopstage::patterns
