#include "schema/wire/json/node_places.hpp"

#include <algorithm>

#include "schema/hopc/lift.hpp"
#include "schema/parse/recorded.hpp"

namespace hopstage::wire {

NodePlaces::NodePlaces(Program& program, const BindingTable& bindings)
    : bindings_(bindings), written_(&program) {
  if (!program.source()) return;
  if (program.tree() == TreeKind::hopc) {
    lifted_ = lift(program).tree;
    written_ = lifted_.get();
  }
  if (!source_record(*written_).exact) return;
  record_ = written_->record();
  if (lifted_) find_first_names();
}

// hopc makes up some declarations, as for an import. Their uses lead to the written ones.
void NodePlaces::find_first_names() {
  const BindingTable written(*written_);
  for (const Binding& binding : bindings_.bindings()) {
    std::optional<Span>& name = first_names_.emplace_back();
    for (const Use& use : binding.uses) {
      const Binding* same = written.binding_of(Node(*written_, use.node.id()));
      if (same == nullptr || same->name != binding.name) continue;
      name = name_within(record_->span(same->declaration()));
      break;
    }
  }
}

std::optional<Span> NodePlaces::span(Node node) const {
  // A graph that was lowered from source was never read, so all of it counts as new.
  const bool is_made = node.program().original_count() != 0 && node.program().is_new(node);
  if (record_ == nullptr || is_made) return std::nullopt;
  return record_->span(Node(*written_, node.id()));
}

std::optional<Span> NodePlaces::name(Node node) const {
  const Binding* binding = bindings_.binding_of(node);
  if (record_ == nullptr || binding == nullptr) return std::nullopt;
  const bool declares =
      node.is(Class::J2SDecl) || node.is(Class::J2SImportName) || node.is(Class::J2SClass);
  if (!declares) return std::nullopt;
  const std::optional<Span> own = name_within(span(node));
  return own || !lifted_ || node != binding->declaration() ? own : first_names_[binding->index];
}

// The last word of its head: `async function f(`, `class C extends`, `a as b`, `x =`.
std::optional<Span> NodePlaces::name_within(std::optional<Span> declaration) const {
  using enum TokenKind;
  if (!declaration) return std::nullopt;
  constexpr TokenKind kAfterHead[] = {assign, open_paren, open_brace, colon, word_extends};
  const Token* last = nullptr;
  for (const Token* token = record_->tokens.begin() + record_->token_from(declaration->begin);
       token != record_->tokens.end() && token->end <= declaration->end &&
       std::ranges::count(kAfterHead, token->kind) == 0;
       ++token) {
    last = token;
  }
  if (last == nullptr || !is_name(last->kind)) return std::nullopt;
  return Span{last->begin, last->end};
}

}  // namespace hopstage::wire
