// The walk that lowers, and how it makes nodes or uses them again.

#include <fmt/core.h>

#include "schema/graph/reachable.hpp"
#include "schema/graph/written.hpp"
#include "schema/hopc/lift.hpp"
#include "schema/hopc/lowerer.hpp"
#include "schema/parse/recorded.hpp"

namespace hopstage {
namespace hopc {

using enum Class;

namespace {

// 3.3 spells J2SIfArgDefVal as J2SIf, for one.
const ClassInfo& nearest_in(const ClassTable& classes, const ClassInfo& wanted) {
  for (const ClassInfo* info = &wanted; info != nullptr; info = info->parent) {
    if (const ClassInfo* found = classes.find(info->name)) return *found;
  }
  throw Error(422, "not-for-hopc", fmt::format("this hopc has no class {}", wanted.name));
}

}  // namespace

Lowerer::Lowerer(Program& tree, Program& graph, const Origins* origins)
    : tree_(tree),
      graph_(graph),
      origins_(origins),
      traits_(traits_of(graph.release())),
      changes_(tree),
      touched_(origins != nullptr ? changes_.touched() : std::vector<bool>()),
      classes_(tree.classes().classes().size()),
      selves_(tree.node_count()),
      results_(tree.node_count()),
      in_chain_(tree.node_count()),
      found_by_name_(tree.node_count()) {}

void Lowerer::run() {
  for (Cursor cursor(tree_.root()); cursor.next();) {
    Value& done = results_[cursor.node().id()];
    if (!cursor.entering()) {
      if (done == Value()) done = leave(cursor);
    } else if (!enter(cursor)) {
      cursor.skip_children();
      done = origin(cursor.node());
    }
  }
  graph_.set_root(result(tree_.root()));
  finish_references();
}

// False for an expression that goes back as it came, with all that is in it.
bool Lowerer::enter(const Cursor& cursor) {
  const Node written = cursor.node();
  if (functions_.empty()) return open_program(written), true;
  if (!is_clean(written)) {
    check(cursor);
  } else if (written.is(J2SExpr) && tree_.phase() == Phase::syntax && !function().mode_rose &&
             origin(written)) {
    return false;
  }
  if (!written.is(J2SStmt)) {
    if (written.is(J2SFun)) open_function(written);
    if (written.is(J2SClass)) open_class(written);
    if (written.is(J2STilde) || written.is(J2SDollar)) open_tier(written);
    if (written.is(J2SOptionalChain)) mark_chain(written);
    return true;
  }
  const Node parent = cursor.parent();
  const bool is_body = parent.has(Field::body) && cursor.field() == Field::body;
  if (is_body && parent.is(J2SFun)) return open_body(parent), true;
  if (is_body && parent.is(J2SLoop)) open_loop_body(parent);
  if (is_body && parent.is(J2SCatch)) open_catch(parent);
  if (written.kind() == J2SBlock) open_block(written, origin(written));
  if (written.is(J2SIdStmt)) open_target(written, parent);
  return true;
}

// Null where the parent does the work, or nothing stands in the node's place.
Node Lowerer::leave(const Cursor& cursor) {
  const Node written = cursor.node();
  const Node parent = cursor.parent();
  if (!parent) return lower_program(written);
  if (written.is(J2SRef)) return lower_use(written);
  if (const Node inner = written.is(J2SWithRef) ? written.child(Field::expr) : Node();
      inner.is(J2SRef)) {
    store(counterpart(written), Field::expr, lower_use(inner));
  }
  if (written.is(J2SFun)) return lower_function(written);
  if (written.is(J2SClass)) return lower_class(written);
  if (written.is(J2STilde) || written.is(J2SDollar)) return close_tier(written);
  if (written.is(J2SUpdate)) return lower_update(written);
  if (written.kind() == J2SAssigOp && is_logical(written)) return lower_logical_assignment(written);
  if (written.is(J2SExpr) && is_clean(written) && origin(written)) return origin(written);
  if (written.is(J2SPropertyInit))
    return is_clean(parent) ? origin(written) : lower_property(written, parent);
  if (written.is(J2SLoop)) return lower_loop(written, parent);
  if (written.is(J2SDeclFun)) return lower_function_declaration(written, parent);
  if (written.is(J2SDecl) || written.is(J2SDeclPattern)) {
    if (!parent.is(J2SSeq)) return {};
    Nodes declared;
    lower_declarator(written, written.loc(), false, declared);
    return site({}, written.loc(), declared);
  }
  switch (written.kind()) {
    case J2SArrayPattern:
    case J2SObjectPattern:
    case J2SPatternItem:
    case J2SExport:
      return {};
    case J2SUnresolvedRef:
      return lower_name(written);
    case J2SParen:
      return lower_parentheses(written, parent);
    case J2SOptionalChain:
      return result(written, Field::expr);
    case J2SAccess:
    case J2SCall:
      return lower_link(written);
    case J2SNew:
      return set_protocol(written, plain(written)), counterpart(written);
    case J2SAssig:
      if (without_parentheses(written.child(Field::lhs)).is(J2SPattern))
        return lower_assigned_pattern(written);
      break;
    case J2SYield:
      return store(counterpart(written), Field::await, written.get(Field::await)), plain(written);
    case J2STaggedTemplate:
      return lower_tagged_template(written);
    case J2SArray:
      return lower_array(written);
    case J2SObjInit:
      return lower_object(written);
    case J2SString:
      return lower_string(written);
    case J2SNewTarget:
      return origin(written) ? origin(written) : new_target(written.loc());
    case J2SImportMeta:
      return make(J2SHopRef, written.loc(),
                  {{Field::id, symbol("%import-meta")}, {Field::type, symbol("any")}});
    case J2STag:
      return lower_tag(written);
    case J2SAttribute:
      return lower_attribute(written);
    case J2SText:
      return lower_text(written, parent);
    case J2STagComment:
      return lower_tag_comment(written);
    case J2SEscape:
      return put(origin(written), J2SHopRef, written.loc(), {{Field::id, written.get(Field::id)}});
    case J2SSchemeCode:
      return lower_scheme_code(written);
    case J2SDebugger:
      return put(origin(written), J2SNop, written.loc());
    case J2SDirective:
      return lower_directive(written);
    case J2SBlock:
      return lower_block(written);
    case J2SSeq:
      return store(counterpart(written), Field::nodes, graph_.list(statements_of(written))),
             counterpart(written);
    case J2SVarDecls:
      return parent.is(J2SForIn) && cursor.field() == Field::lhs
                 ? Node()
                 : lower_declarations(written, parent.is(J2SFor) && cursor.field() == Field::init);
    case J2SCatch:
      return lower_catch(written);
    case J2SLabel:
    case J2SSwitch:
      function().targets.pop_back();
      break;
    case J2SBreak:
    case J2SContinue:
      link_jump(counterpart(written), written);
      break;
    case J2SWith:
      if (!written.get(Field::id).is(Kind::symbol))
        store(counterpart(written), Field::id, made_up_name("__with"));
      break;
    case J2SImport:
      return lower_import(written);
    case J2SExportList:
      return lower_export_list(written);
    case J2SExportDefault:
      return lower_default_export(written, result(written, Field::expr));
    case J2SStmt:
      if (origin(written)) return origin(written);
      break;
    default:
      break;
  }
  return plain(written);
}

// True if hopc does not yet have the field as it is.
bool Lowerer::differs(Node written, Field field) const {
  return !origin(written) || changes_.edited(written, field);
}

Node Lowerer::origin(Node written) const {
  return origins_ != nullptr && written && !tree_.is_new(written) ? origins_->of(written) : Node();
}

Node Lowerer::part(Node written, Part part) const {
  return origins_ != nullptr && written ? origins_->part(written, part) : Node();
}

Node Lowerer::result(Node written) const {
  return written ? graph_.node(results_[written.id()]) : Node();
}

Value Lowerer::lowered(Value children) {
  if (children.is(Kind::node)) return results_[children.payload()];
  if (!children.is(Kind::list) || children == Value::empty_list()) return children;
  std::vector<Value> items;
  for (const Value item : tree_.items(children)) items.push_back(lowered(item));
  return graph_.list(items);
}

const ClassInfo& Lowerer::class_for(const ClassInfo& written) {
  const ClassInfo*& found = classes_[written.index];
  if (found == nullptr) found = &nearest_in(graph_.classes(), written);
  return *found;
}

Node Lowerer::counterpart(Node written) {
  if (const Node known = graph_.node(selves_[written.id()])) return known;
  return counterpart(written, class_for(written.info()), origin(written));
}

Node Lowerer::counterpart(Node written, Class kind) {
  return counterpart(written, class_for(tree_.class_info(kind)), origin(written));
}

// Has the written node's values. Its children are the caller's job.
Node Lowerer::counterpart(Node written, const ClassInfo& info, Node old) {
  Value& self = selves_[written.id()];
  if (self != Value()) return graph_.node(self);
  const bool reused = old && &old.info() == &info;
  const Node node = reused ? old : graph_.make(info);
  self = node;
  if (reused) {
    for (const Program::Edit& edit : changes_.of(written)) copy_value(written, edit.slot, node);
    return node;
  }
  for (std::size_t slot = 0; slot < written.info().fields.size(); ++slot) {
    if (tree_.slots(written.id())[slot] != Value()) copy_value(written, slot, node);
  }
  if (traits_.marks_declarations_assigned && node.is(J2SDecl) &&
      node.get(Field::usage) == Value()) {
    node.set(Field::usage, graph_.tagged(Kind::u32, kAssigned));
  }
  return node;
}

void Lowerer::copy_value(Node written, std::size_t slot, Node node) {
  const FieldInfo& field = written.info().fields[slot];
  const std::uint8_t place = slot_like(field, node.info());
  if (place == ClassInfo::kNoSlot || field.role != Role::plain) return;
  // hopc takes equal keys for one variable, and gives a new declaration a fresh one.
  if (field.known == Field::key || (field.known == Field::decl && written.is(J2SRef))) return;
  // The tree lists only hopc's own, and lower_program adds the rest.
  if (field.known == Field::decls && written == tree_.root() && tree_.phase() != Phase::syntax)
    return;
  const Value value = written.get_slot(slot);
  if (field.known == Field::new_target && value.is(Kind::symbol) &&
      node.info().fields[place].type != "symbol")
    return;
  bool refers = false;
  for_each_node(tree_, value, [&](NodeId) { refers = true; });
  if (refers) {
    references_.push_back({node, place, value, !graph_.is_new(node)});
  } else {
    store_slot(node, place, value);
  }
}

Node Lowerer::plain(Node written) { return with_children(written, counterpart(written)); }

Node Lowerer::with_children(Node written, Node node) {
  for (const std::uint8_t slot : written.info().walked_slots) {
    const std::uint8_t place = slot_like(written.info().fields[slot], node.info());
    if (place == ClassInfo::kNoSlot) continue;
    store_slot(node, place, lowered(written.get_slot(slot)));
  }
  return node;
}

// Nothing happens where this release lacks the field.
void Lowerer::store(Node node, Field field, Value value) {
  if (node.has(field)) store_slot(node, node.info().slot_of(field), value);
}

void Lowerer::store_slot(Node node, std::size_t slot, Value value) {
  if (graph_.is_new(node) || !graph_.equal(node.get_slot(slot), value)) node.set_slot(slot, value);
}

// Uses `old` again if it has the class.
Node Lowerer::put(Node old, Class kind, Value loc, Program::Fields fields) {
  const ClassInfo* info = graph_.classes().find(kind);
  if (info == nullptr)
    info = &nearest_in(graph_.classes(), *ClassTable::of(Release::hopc_3_7)->find(kind));
  Node node = old;
  if (!old || &old.info() != info) {
    node = graph_.make(*info);
    store(node, Field::loc, loc);
    if (traits_.marks_declarations_assigned && node.is(J2SDecl))
      node.set(Field::usage, graph_.tagged(Kind::u32, kAssigned));
  }
  for (const auto& [field, value] : fields) store(node, field, value);
  return node;
}

Node Lowerer::use(Node old, Value loc, Node declaration) {
  return put(old, J2SRef, loc, {{Field::decl, declaration}});
}

Node Lowerer::undefined(Value loc) {
  return make(J2SUndefined, loc, {{Field::type, symbol("undefined")}});
}

Node Lowerer::plain_call(Node old, Value loc, Node callee, const Nodes& arguments) {
  const Node call =
      put(old, J2SCall, loc, {{Field::fun, callee}, {Field::args, graph_.list(arguments)}});
  if (call != old) call.set(Field::thisargs, graph_.list({undefined(loc)}));
  return call;
}

// A call to hopc's runtime, whose last argument is the global object.
Node Lowerer::runtime_call(Node old, Value loc, std::string_view name, const Nodes& arguments,
                           bool typed) {
  const auto runtime_name = [&](std::string_view id) {
    const Node node = make(J2SHopRef, loc, {{Field::id, symbol(id)}});
    if (typed) node.set(Field::type, symbol("any"));
    return node;
  };
  const bool reused = calls_runtime(old, name);
  const Node call =
      reused ? old
             : make(J2SCall, loc,
                    {{Field::fun, runtime_name(name)}, {Field::thisargs, Value::empty_list()}});
  if (!reused && traits_.gives_runtime_calls_a_this)
    call.set(Field::thisargs, graph_.list({undefined(loc)}));
  Nodes all = arguments;
  all.push_back(reused ? last_of(old, Field::args) : runtime_name("%this"));
  store(call, Field::args, graph_.list(all));
  return call;
}

Value Lowerer::made_up_name(std::string_view prefix) {
  for (;;) {
    const std::string name = fmt::format("{}{}", prefix, ++names_made_);
    if (graph_.find_symbol(name) == Value()) return symbol(name);
  }
}

// The position of a token that the tree does not keep, counted from the first one at an offset.
Value Lowerer::token_from(std::int64_t offset, std::ptrdiff_t count, Value otherwise,
                          std::uint32_t shift) {
  if (origins_ != nullptr || offset < 0) return otherwise;
  const SourceRecord& record = source_record(tree_);
  const std::size_t index = record.token_from(offset) + count;
  return index < record.tokens.size() ? graph_.position(record.tokens[index].begin + shift)
                                      : otherwise;
}

// Where a node's text starts and ends, when the whole tree is lowered; otherwise -1.
std::pair<std::int64_t, std::int64_t> Lowerer::extent(Node written) {
  const auto span = origins_ == nullptr && source_record(tree_).exact
                        ? source_record(tree_).span(written)
                        : std::nullopt;
  if (!span) return {-1, -1};
  return {span->begin, span->end};
}

}  // namespace hopc

void lower(const Lifted& lifted, Program& graph) {
  hopc::Lowerer(*lifted.tree, graph, &lifted.origins).run();
}

std::unique_ptr<Program> lower_whole(Program& tree, std::shared_ptr<const ClassTable> classes) {
  auto graph = std::make_unique<Program>(tree, std::move(classes));
  hopc::Lowerer(tree, *graph, nullptr).run();
  return graph;
}

}  // namespace hopstage
