#include "schema/template/form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "schema/graph/builder.hpp"
#include "schema/graph/reachable.hpp"
#include "schema/graph/walker.hpp"
#include "schema/graph/written.hpp"
#include "schema/hopc/lift.hpp"
#include "schema/source/record.hpp"

namespace hopstage::templates {
namespace {

using enum Class;

std::uint32_t hole_number(std::string_view name, const std::vector<std::string>& hole_names) {
  if (!name.starts_with('$')) return Form::kNone;
  name.remove_prefix(1);
  if (!hole_names.empty()) {
    const auto found = std::ranges::find(hole_names, name);
    return found == hole_names.end() ? Form::kNone : found - hole_names.begin();
  }
  std::uint16_t number = 0;
  const auto [stop, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  return error == std::errc{} && stop == name.data() + name.size() ? number : Form::kNone;
}

[[noreturn]] void refuse_after_symbol(Node node, std::string_view syntax) {
  throw bad_template(fmt::format("after hopc's `symbol`, a template cannot hold {}", syntax))
      .at(node.program().place(node))
      .hint("Run the stage after `syntax`, or pass a node of the program in a hole.");
}

void point_at_declarations(Program& program, const BindingTable& table) {
  walk(program, [&](hopstage::J2SUnresolvedRef use, Cursor& cursor) {
    const Binding* const binding = table.binding_of(use);
    const Node declaration = binding != nullptr ? binding->declaration() : Node();
    if (declaration.is(J2SClass)) refuse_after_symbol(use, "a class expression's own name");
    if (declaration) cursor.replace(Builder(use).use(declaration));
  });
}

// In hopc's graph these point at the function around them, which a template does not know.
void require_own_receivers(Program& program, const BindingTable& table) {
  walk(program, [&](hopstage::J2SUnresolvedRef use) {
    if (!spells(use, "this") && !spells(use, "super") && !spells(use, "arguments")) return;
    const Scope* function = table.scope_of(use)->function;
    while (function->node.is(J2SArrow)) function = function->parent->function;
    if (function->kind != ScopeKind::program) return;
    refuse_after_symbol(use, fmt::format("`{}` outside a function of its own", use.id_()));
  });
}

}  // namespace

Error bad_template(std::string message) { return {422, "bad-template", std::move(message)}; }

bool Form::holds_name(const ClassInfo& info, Field field) {
  if (field == Field::name) return info.is(J2SFun) || info.is(J2SClass);
  return field == Field::id && !info.is(J2SHopRef) && !info.is(J2SEscape);
}

Form::Form(std::string_view text, const std::vector<std::string>& hole_names, SourceGoal goal,
           bool after_symbol, const std::shared_ptr<const ClassTable>& hopc_classes) {
  written_.set_file("template");
  written_.set_source(text);
  parse_javascript(written_, goal);
  find_holes(hole_names);
  const BindingTable table(written_);
  find_names(table);
  if (after_symbol) {
    if (hopc_classes) require_own_receivers(written_, table);
    point_at_declarations(written_, table);
    written_.set_phase(Phase::symbol);
  }
  if (hopc_classes) lowered_ = lower_whole(written_, hopc_classes);

  list_parts(lowered_ ? *lowered_ : written_, goal);
  for (Part& part : parts_) classify(part);
  std::ranges::sort(own_names_, {}, [](Value name) { return name.payload(); });
  own_names_.erase(std::unique(own_names_.begin(), own_names_.end()), own_names_.end());
  std::erase_if(own_names_, [&](Value name) { return hole_of(name) != kNone; });
  count_occurrences();
}

void Form::find_holes(const std::vector<std::string>& hole_names) {
  const SourceRecord& record = *written_.record();
  walk(written_, [&](hopstage::J2SString key) {
    const std::uint32_t at = key.loc().payload();
    const std::string_view text = key.text(Field::val);
    const std::size_t token = record.token_from(at);
    const bool is_word = token < record.tokens.size() && record.tokens[token].begin == at &&
                         written_.source().value_or("").substr(at).starts_with('$');
    if (is_word && hole_number(text, hole_names) != kNone) keys_[at] = written_.symbol(text);
  });
  for (std::uint32_t symbol = 0; symbol < written_.symbol_count(); ++symbol) {
    const std::uint32_t hole = hole_number(written_.text({Kind::symbol, symbol}), hole_names);
    hole_by_symbol_.push_back(hole);
    if (hole != kNone) hole_count_ = std::max(hole_count_, std::size_t{hole} + 1);
  }
  // Inside a string or a longer name, a hole would silently stay text.
  for (std::size_t hole = 0; hole < hole_names.size(); ++hole) {
    if (written_.find_symbol("$" + hole_names[hole]) != Value()) continue;
    throw bad_template(fmt::format("hole {} of the template is not a word of its own", hole + 1))
        .hint("Put no quotes around a hole: a string that fills it becomes a string literal.");
  }
}

void Form::find_names(const BindingTable& table) {
  for (const Binding& binding : table.bindings()) {
    if (binding.name == "arguments") continue;
    const Value name = written_.symbol(binding.name);
    const bool is_global = binding.kind == BindingKind::global;
    if (!is_global) own_names_.push_back(name);
    if (!is_global && hole_of(name) == kNone) continue;
    for (const Use& use : binding.uses) {
      if (use.node.is(J2SExpr)) uses_[use.loc.payload()] = {name, use.access, is_global};
    }
  }
}

void Form::list_parts(Program& program, SourceGoal goal) {
  const Node root = program.root();
  results_ = root.get(Field::nodes);
  if (goal == SourceGoal::expression) {
    results_ = program.list({root.children(Field::nodes).front().get(Field::expr)});
  }
  hoisted_ = root.get(Field::decls);
  part_by_node_.assign(program.node_count(), kNone);
  for (const NodeId id : reachable_from(program, std::array{results_, hoisted_})) {
    part_by_node_[id] = parts_.size();
    parts_.push_back({Node(program, id)});
  }
}

// A holder always comes before what it holds.
void Form::classify(Part& part) {
  const Node node = part.source;
  if (part.role != Role::copied) return;
  if (node.is(J2SString)) {
    const auto key = keys_.find(node.loc().payload());
    if (key == keys_.end() || written_.text(key->second) != node.text(Field::val)) return;
    part = {node, Role::key_hole, hole_of(key->second)};
  } else if (node.has(Field::shorthand) && node.flag(Field::shorthand)) {
    Part& key = parts_[part_of(node.child(Field::name))];
    classify(key);
    if (key.role != Role::key_hole) return;
    key.role = Role::shorthand_hole;
    if (node.is(J2SDataPropertyInit)) part = {node, Role::member_hole, key.hole};
  } else if (node.is(J2SLabel)) {
    own_names_.push_back(node.get(Field::id));
  } else if (node.is(J2SDecl)) {
    // Lowering makes up variables, which two uses of the template must not share.
    const bool is_made_up = node.text(Field::id).starts_with('%') &&
                            node.text(Field::binder) != "param" && !node.flag(Field::_scmid);
    if (is_made_up) own_names_.push_back(node.get(Field::id));
  } else if (node.is(J2SFun) && !lowered_) {
    for (const Node parameter : node.children(Field::params)) {
      if (parameter.kind() != J2SDecl || hole_of(parameter.get(Field::id)) == kNone) continue;
      Part& held = parts_[part_of(parameter)];
      held = {parameter, Role::parameter_hole, hole_of(parameter.get(Field::id))};
      held.is_declared = true;
    }
  }

  const Node name = node.is(J2SStmtExpr) ? node.child(Field::expr) : node;
  if (!name.is(J2SUnresolvedRef) && !name.is(J2SRef)) return;
  const auto found = uses_.find(name.loc().payload());
  if (found == uses_.end() || found->second.name != name_spelled(name)) return;
  const Spelling& use = found->second;
  const std::uint32_t hole = hole_of(use.name);
  if (name == node) {
    const Role role = hole == kNone ? Role::global : Role::expression_hole;
    part = {node, role, hole, Occurrence::first, use.access, !use.is_global};
  } else if (hole != kNone && use.is_global) {
    part = {node, Role::statement_hole, hole};
    parts_[part_of(name)].role = Role::unused;
  }
}

void Form::count_occurrences() {
  std::vector<Value> first_place(hole_count_);
  for (Part& part : parts_) {
    if (part.hole == kNone || part.role == Role::shorthand_hole || part.role == Role::member_hole)
      continue;
    Value& first = first_place[part.hole];
    if (first == Value()) {
      first = part.source.loc();
    } else {
      part.occurrence = first == part.source.loc() ? Occurrence::same_place : Occurrence::again;
    }
  }
}

}  // namespace hopstage::templates
