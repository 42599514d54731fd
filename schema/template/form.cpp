#include "schema/template/form.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "schema/bindings/binding_table.hpp"
#include "schema/graph/reachable.hpp"

namespace hopstage::templates {
namespace {

using enum Class;

// By node id.
std::vector<bool> find_globals(Program& program) {
  std::vector<bool> is_global(program.node_count());
  const BindingTable table(program);
  for (const Binding& binding : table.bindings()) {
    if (binding.kind != BindingKind::global || binding.name == "arguments") continue;
    for (const Use& use : binding.uses) is_global[use.node.id()] = true;
  }
  return is_global;
}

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

// The key of an access or a property, if it is written as a word that could be a hole.
Node dollar_key(Node holder) {
  if (!holder.is(J2SAccess) && !holder.is(J2SPropertyInit)) return {};
  const Node key = holder.child(holder.is(J2SAccess) ? Field::field : Field::name);
  if (!key.is(J2SString) || !key.text(Field::val).starts_with('$')) return {};
  const std::string_view source = key.program().source().value_or("");
  const std::size_t at = key.loc().payload();
  const bool quoted = source[at] != '$' || std::string_view("`'\"").find(source[at - 1]) < 3;
  return quoted ? Node() : key;
}

bool declares_name(Node node) {
  if (node.is(J2SClass)) return node.flag(Field::name);
  if (node.is(J2SLabel) || node.is(J2SWith)) return true;
  if (!node.is(J2SDecl)) return false;
  // `this`, and the `%0` and `%nil` of parameters, are the same in every function.
  const std::string_view name = node.text(Field::id);
  return name != "this" && !(name.starts_with('%') && node.text(Field::binder) == "param");
}

}  // namespace

Error bad_template(std::string message) { return {422, "bad-template", std::move(message)}; }

bool is_pattern_step(Node node) {
  return node.is(J2SDecl) && node.text(Field::id).starts_with("%tmp");
}

bool Form::holds_name(const ClassInfo& info, Field field) {
  if (field == Field::name) return info.is(J2SFun) || info.is(J2SClass);
  return field == Field::id && !info.is(J2SHopRef);
}

Form::Form(std::string_view text, const std::vector<std::string>& hole_names, SourceGoal goal,
           bool after_symbol) {
  program_.set_file("template");
  program_.set_source(text);
  parse_javascript(program_, goal);
  std::vector<bool> is_global = find_globals(program_);
  if (after_symbol) resolve_as_symbol_does(program_);
  is_global.resize(program_.node_count());

  const Node root = program_.root();
  results_ = root.get(Field::nodes);
  if (goal == SourceGoal::expression) {
    results_ = program_.list({root.children(Field::nodes).front().get(Field::expr)});
  }
  hoisted_ = root.get(Field::decls);
  part_by_node_.assign(program_.node_count(), kNone);
  for (const NodeId id : reachable_from(program_, std::array{results_, hoisted_})) {
    part_by_node_[id] = parts_.size();
    const Node node = parts_.emplace_back(Part{Node(program_, id)}).source;
    if (const Node key = dollar_key(node)) program_.symbol(key.text(Field::val));
  }
  find_holes(hole_names);
  for (Part& part : parts_) classify(part, is_global);
  std::ranges::sort(own_names_, {}, [](Value name) { return name.payload(); });
  own_names_.erase(std::unique(own_names_.begin(), own_names_.end()), own_names_.end());
  count_occurrences();
}

void Form::find_holes(const std::vector<std::string>& hole_names) {
  for (std::uint32_t symbol = 0; symbol < program_.symbol_count(); ++symbol) {
    const std::uint32_t hole = hole_number(program_.text({Kind::symbol, symbol}), hole_names);
    hole_by_symbol_.push_back(hole);
    if (hole != kNone) hole_count_ = std::max(hole_count_, std::size_t{hole} + 1);
  }
}

// A holder always comes before what it holds.
void Form::classify(Part& part, const std::vector<bool>& is_global) {
  const Node node = part.source;
  if (const Node key = dollar_key(node)) {
    Part& held = parts_[part_of(key)];
    held.hole = hole_of(program_.find_symbol(key.text(Field::val)));
    if (held.hole != kNone) held.role = Role::key_hole;
  }
  if (declares_name(node)) {
    const Value name = node.get(node.is(J2SClass) ? Field::name : Field::id);
    if (hole_of(name) == kNone) own_names_.push_back(name);
  }
  const Node name = node.is(J2SStmtExpr) ? node.child(Field::expr) : node;
  if (!name.is(J2SUnresolvedRef) || !is_global[name.id()]) return;
  const std::uint32_t hole = hole_of(name.get(Field::id));
  if (hole == kNone) {
    if (name == node) part.role = Role::global;
  } else if (name != node) {
    part = {node, Role::statement_hole, Occurrence::first, hole};
    parts_[part_of(name)].role = Role::unused;
  } else if (part.role != Role::unused) {
    part = {node, Role::expression_hole, Occurrence::first, hole};
  }
}

void Form::count_occurrences() {
  std::vector<Value> first_place(hole_count_);
  for (Part& part : parts_) {
    if (part.hole == kNone) continue;
    Value& first = first_place[part.hole];
    if (first == Value()) {
      first = part.source.loc();
    } else {
      part.occurrence = first == part.source.loc() ? Occurrence::same_place : Occurrence::again;
    }
  }
}

}  // namespace hopstage::templates
