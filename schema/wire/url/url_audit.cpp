#include "schema/wire/url/url_audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/hopc/traits.hpp"

namespace hopstage::wire {
namespace {

[[noreturn]] void refuse(Node node, std::string reason) {
  throw needs_bridge(std::move(reason)).at(node.program().place(node));
}

[[noreturn]] void refuse_own_name(Node node) {
  refuse(node, fmt::format("in the URL dialect, hopc would lose the name {} that this {} uses",
                           quoted_excerpt(node.child(Field::decl).text(Field::id)),
                           node.is(Class::J2SClass) ? "class expression" : "service expression"));
}

}  // namespace

UrlAudit::Concern UrlAudit::concern_for(const ClassInfo& info, Release release) {
  const bool refused = traits_of(release).sends_imports
                           ? info.is(Class::J2SExport) && !info.is(Class::J2SExportDefault)
                           : info.is(Class::J2SImport);
  if (refused) return Concern::refused;
  if (info.is(Class::J2SDecl)) return Concern::declaration;
  if (info.is(Class::J2SUnresolvedRef)) return Concern::name;
  if (info.is(Class::J2SFun) || info.is(Class::J2SClass)) return Concern::self_naming;
  const bool uses =
      info.is(Class::J2SRef) || info.is(Class::J2SDConsumer) || info.is(Class::J2SDProducer);
  return uses ? Concern::use : Concern::none;
}

UrlAudit::UrlAudit(Program& program)
    : program_(&program), last_use_(program.symbol_count()), found_(program.node_count()) {
  give_keys();
}

// hopc goes on numbering from its own highest key, so ours start well above that. They count
// down, because hopc copies its table of keys each time that it meets a higher one.
void UrlAudit::give_keys() {
  std::vector<Node> keyless;
  const auto note = [&](Node user, std::size_t slot) {
    if (!user.info().fields[slot].sent_as_key || user.is(Class::J2SFun)) return;
    const Node declaration = program_->node(user.get_slot(slot));
    if (declaration.is(Class::J2SDecl) && declaration.get(Field::key) == Value()) {
      keyless.push_back(declaration);
    }
  };
  for (const Program::Edit& edit : program_->edits()) note(Node(*program_, edit.node), edit.slot);
  for (NodeId id = program_->original_count(); id < program_->node_count(); ++id) {
    const Node node(*program_, id);
    if (node.has(Field::decl)) note(node, node.info().slot_of(Field::decl));
  }
  if (keyless.empty()) return;

  constexpr std::int64_t kRoom = 100'000;
  std::int64_t highest = 0;
  for (NodeId id = 0; id < program_->node_count(); ++id) {
    const Node node(*program_, id);
    if (node.is(Class::J2SDecl) && node.get(Field::key).is(Kind::integer)) {
      highest = std::max(highest, std::min<std::int64_t>(node.integer(Field::key), INT32_MAX));
    }
  }
  auto key = highest + kRoom + static_cast<std::int64_t>(2 * program_->node_count());
  for (const Node declaration : keyless) declaration.set(Field::key, program_->integer(key--));
}

void UrlAudit::see_declaration(Node declaration, Reach reach) {
  if (reach == Reach::walked && declaration.id() < found_.size()) found_[declaration.id()] = true;
}

void UrlAudit::see_use(Node use, Reach reach) {
  if (reach == Reach::skipped) {
    refuse(use, "hopc's reader of the URL dialect would not link this use to its declaration");
  }
  if (reach == Reach::walked) uses_.push_back(use);
}

void UrlAudit::refuse_class(Node node) {
  refuse(node, fmt::format("hopc {} cannot read a {} back in the URL dialect",
                           name_of(node.program().release()), node.info().name));
}

bool UrlAudit::loses_its_name(Node node, Node parent, std::size_t offset) {
  const Node own_name = node.optional(Field::decl);
  if (!own_name.is(Class::J2SDecl) || own_name == parent) return false;
  const auto used = [&](Value id) {
    return id.is(Kind::symbol) && id.payload() < last_use_.size() &&
           last_use_[id.payload()] > offset;
  };
  const Value id = own_name.get(Field::id);
  // Code given to `eval` may use the name too.
  if (!used(id) && !used(program_->find_symbol("eval"))) return false;
  if (node.is(Class::J2SClass)) {
    // 3.3 writes a class declaration as a variable of the same name, which the uses will find.
    const bool declared = parent.is(Class::J2SDecl) && parent.get(Field::id) == id;
    if (!declared) named_classes_.push_back(node);
    return false;
  }
  if (!own_name.has(Field::expression) || !own_name.flag(Field::expression)) return false;
  if (node.is(Class::J2SSvc)) refuse_own_name(node);
  return true;
}

void UrlAudit::finish() const {
  const auto is_found = [&](Node user) { return found_[user.child(Field::decl).id()]; };
  for (const Node node : named_classes_) {
    if (!is_found(node)) refuse_own_name(node);
  }
  for (const Node use : uses_) {
    if (is_found(use)) continue;
    refuse(use, fmt::format("hopc's reader of the URL dialect would not find the declaration of {}",
                            quoted_excerpt(use.child(Field::decl).text(Field::id))));
  }
}

}  // namespace hopstage::wire
