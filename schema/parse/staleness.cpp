#include "schema/parse/staleness.hpp"

#include <algorithm>

#include "schema/graph/written.hpp"

namespace hopstage {
namespace {

class Comparison {
 public:
  Comparison(Program& program, const Changes& changes, std::span<const Node> partners)
      : program_(program), changes_(changes), partners_(partners) {}

  bool agree(Node node, Node partner) const {
    if (is_use(node)) return name_of_use(node) == name_of_use(partner);
    if (node.is(Class::J2SDecl) && is_rest(node) != is_rest(partner)) return false;
    const ClassInfo& info = node.info();
    const auto theirs = [&](std::size_t slot) {
      const Field field = info.fields[slot].known;
      return partner.has(field) ? partner.get(field) : Value::boolean(false);
    };
    for (std::size_t slot = 0; slot < info.fields.size(); ++slot) {
      if (is_spelled(node, info.fields[slot]) &&
          !same_value(node, info.fields[slot].known, partner, theirs(slot))) {
        return false;
      }
    }
    const bool lost_value = !node.has(Field::val) && partner.has(Field::val);
    return !lost_value && std::ranges::all_of(info.walked_slots, [&](std::size_t slot) {
      return same_children(changes_.as_read(node, slot), theirs(slot));
    });
  }

 private:
  static bool is_use(Node node) {
    return node.is(Class::J2SRef) || node.is(Class::J2SUnresolvedRef) ||
           node.is(Class::J2SWithRef) || node.is(Class::J2SUndefined);
  }
  static bool is_rest(Node node) { return node.is(Class::J2SDeclRest); }

  Value as_read(Node node, Field field) const {
    if (&node.program() != &program_) return node.get(field);
    return changes_.as_read(node, node.info().slot_of(field));
  }
  Node child_as_read(Node node, Field field) const {
    return node.program().node(as_read(node, field));
  }

  std::string_view name_of_use(Node use) const {
    if (use.is(Class::J2SUndefined)) return "undefined";
    if (use.is(Class::J2SSuper)) return "super";
    if (use.is(Class::J2SRef)) use = child_as_read(use, Field::decl);
    const Value id = use.has(Field::id) ? as_read(use, Field::id) : Value();
    return id.is(Kind::symbol) ? program_.text(id) : "";
  }

  // hopc has more binders than JavaScript has keywords.
  std::string_view keyword(Node declaration) const {
    const Value binder = as_read(declaration, Field::binder);
    const std::string_view text = binder.is(Kind::symbol) ? program_.text(binder) : "";
    if (text == "var" || text == "param") return "var";
    if (text.ends_with("using")) return text;
    return as_read(declaration, Field::writable).is_false() ? "const" : "let";
  }

  // Of the node that a field refers to; unset if there is none.
  Value field_of(Node holder, Field reference, Field field) const {
    const Node target = holder.has(reference) ? child_as_read(holder, reference) : Node();
    return target.has(field) ? as_read(target, field) : Value();
  }

  bool same_value(Node node, Field field, Node partner, Value theirs) const {
    const Value ours = as_read(node, field);
    switch (field) {
      case Field::binder:
      case Field::writable:
        return keyword(node) == keyword(partner);
      case Field::decl:
        return field_of(node, field, Field::id) == field_of(partner, field, Field::id);
      case Field::export_:
        return field_of(node, field, Field::alias) == field_of(partner, field, Field::alias);
      case Field::private_:
      case Field::generator:
      case Field::await:
        return ours.is_false() == theirs.is_false();
      case Field::utype:
      case Field::rutype:
      case Field::type:
        // hopc works out types that nobody wrote.
        return true;
      case Field::op:
        // 3.3 keeps the token's class, which for `of` is `ID`.
        if (node.is(Class::J2SForIn) && ours == program_.find_symbol("ID"))
          return partner.text(field) == "of";
        break;
      case Field::val:
        // `symbol` makes `#count` into `#count@Class`.
        if (is_private_name(partner) && ours.is(Kind::string)) {
          const std::string_view whole = program_.text(ours);
          return whole.substr(0, whole.find('@')) == partner.text(field);
        }
        if (is_number(ours) && is_number(theirs) && ours.kind() != theirs.kind()) {
          return program_.number_of(ours) == program_.number_of(theirs);
        }
        break;
      default:
        break;
    }
    return program_.equal(ours, theirs);
  }

  static bool is_number(Value value) {
    return value.is(Kind::real) || value.is(Kind::integer) || value.is(Kind::u32) ||
           value.is(Kind::i32);
  }

  bool same_child(Value ours, Value theirs) const {
    if (!ours.is(Kind::node) || !theirs.is(Kind::node))
      return ours.is(Kind::node) == theirs.is(Kind::node);
    const Node partner = partners_[ours.payload()];
    return partner && partner.id() == theirs.payload();
  }

  bool same_children(Value ours, Value theirs) const {
    const auto items = [&](Value list) {
      return list.is(Kind::list) ? program_.item_span(list) : std::span<const Value>();
    };
    return same_child(ours, theirs) &&
           std::ranges::equal(items(ours), items(theirs),
                              [&](Value one, Value other) { return same_child(one, other); });
  }

  Program& program_;
  const Changes& changes_;
  std::span<const Node> partners_;
};

}  // namespace

std::vector<bool> find_stale_nodes(Program& program, const Changes& changes,
                                   std::span<const Node> partners) {
  const Comparison comparison(program, changes, partners);
  std::vector<bool> stale(program.original_count());
  for (NodeId id = 0; id < stale.size(); ++id) {
    stale[id] = !partners[id] || !comparison.agree(Node(program, id), partners[id]);
  }
  return stale;
}

}  // namespace hopstage
