#include "stages/user/script/script_questions.hpp"

#include <algorithm>
#include <deque>

#include "schema/parse/recorded.hpp"
#include "schema/pattern/subject.hpp"
#include "schema/template/form.hpp"
#include "schema/template/template.hpp"
#include "schema/wire/json/json_form.hpp"

namespace hopstage {
namespace {

// The worker writes `$_0` for a template's first `${...}`.
std::vector<std::string> hole_names(std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t index = 0; index < count; ++index) names[index] = "_" + std::to_string(index);
  return names;
}

}  // namespace

struct ScriptQuestions::PreparedTemplate {
  PreparedTemplate(std::string_view text, std::size_t holes, Program& program)
      : source(text, hole_names(holes)), snippet(source, program) {}

  Template source;
  Snippet snippet;
};

ScriptQuestions::ScriptQuestions(Program& program, ProgramMirror& mirror)
    : program_(program), mirror_(mirror), bindings_(program), matches_(program, mirror) {}

ScriptQuestions::~ScriptQuestions() = default;

bool ScriptQuestions::may_edit(std::string_view verb) {
  return verb == "intern" || verb == "rename" || verb == "template";
}

Word ScriptQuestions::answer(std::string_view verb, List question) {
  const auto text = [&](std::size_t index) { return program_.text(question[index]); };
  const auto node = [&](std::size_t index) { return program_.node(question[index]); };
  if (verb == "template") return fill_template(question);
  if (verb == "repeatable") return flag(is_repeatable(question));
  if (verb == "pattern") return matches_.classes(text(1));
  if (verb == "match") return matches_.at(text(1), node(2));
  if (verb == "matches") return matches_.everywhere(text(1));
  if (verb == "parents") return parents();
  if (verb == "place") return place(node(1));
  if (verb == "span") return span(node(1));
  if (verb == "text") {
    return source_text(node(1)).empty() ? flag(false) : mirror_.write_text(source_text(node(1)));
  }
  if (verb == "comments") {
    return mirror_.write_list(
        {comments(leading_comments(node(1))), comments(trailing_comments(node(1)))});
  }
  if (verb == "annotations") return annotations();
  if (verb == "extern") return json_form();
  if (verb == "bindings") return bindings();
  if (verb == "lookup" && table_) return index_of(table_->lookup(text(1), node(2)));
  if (verb == "fresh") return mirror_.write(fresh_name(program_, text(1)));
  if (verb == "source") {
    return program_.source() ? mirror_.write_text(*program_.source()) : mirror_.write(Value());
  }
  if (verb == "rename") {
    mirror_.editing([&] { bindings_.rename(node(1), text(2)); });
  } else if (verb == "intern") {
    Buffer form(text(1));
    mirror_.editing([&] { apply_json_form(program_, form); });
  } else {
    throw Error(500, "stage-crashed", "the stage's Node process asked " + quoted_excerpt(verb));
  }
  matches_.use_bindings(nullptr);
  return flag(true);
}

// By node id.
Word ScriptQuestions::parents() {
  Subject subject(program_);
  std::vector<Word> parents(program_.node_count(), flag(false));
  for (NodeId id = 0; id < parents.size(); ++id) {
    if (const Node parent = subject.parent(Node(program_, id))) parents[id] = mirror_.write(parent);
  }
  return mirror_.write_list(parents);
}

Word ScriptQuestions::place(Node node) {
  const std::optional<Place> found = program_.place(node);
  if (!found) return flag(false);
  return mirror_.write_list({mirror_.write_text(found->file), number(found->offset),
                             number(found->line), number(found->column)});
}

Word ScriptQuestions::span(Node node) {
  const SourceRecord& record = source_record(program_);
  const std::optional<Span> found = record.span(node);
  if (!found || !record.exact) return flag(false);
  return mirror_.write_list({number(found->begin), number(found->end)});
}

Word ScriptQuestions::comments(const std::vector<Comment>& found) {
  std::vector<Word> rows;
  rows.reserve(found.size());
  for (const auto& [place, text] : found) {
    rows.push_back(
        mirror_.write_list({mirror_.write_text(text), number(place.begin), number(place.end)}));
  }
  return mirror_.write_list(rows);
}

Word ScriptQuestions::annotations() {
  std::vector<Word> rows;
  for (const auto& [key, value] : program_.annotations()) {
    rows.push_back(mirror_.write_list({mirror_.write(Node(program_, key.first)),
                                       mirror_.write_text(key.second), mirror_.write(value)}));
  }
  return mirror_.write_list(rows);
}

Word ScriptQuestions::json_form() {
  Buffer form;
  form.set_limit(program_.limits().max_reply);
  write_json_form(program_, form);
  return mirror_.write_text(form.view());
}

// Four lists: each node's binding, each node's scope, the bindings, and the scopes.
Word ScriptQuestions::bindings() {
  constexpr std::string_view kScopeKinds[] = {"program", "own-name", "parameters", "body",
                                              "block",   "catch",    "with",       "client"};
  table_ = bindings_.table();
  matches_.use_bindings(table_);
  std::array<std::vector<Word>, 4> lists;
  for (NodeId id = 0; id < program_.node_count(); ++id) {
    lists[0].push_back(index_of(table_->binding_of(Node(program_, id))));
    lists[1].push_back(index_of(table_->scope_of(Node(program_, id))));
  }
  for (const Binding& found : table_->bindings()) lists[2].push_back(binding(found));
  for (const Scope& scope : table_->scopes()) {
    lists[3].push_back(mirror_.write_list(
        {mirror_.write_text(kScopeKinds[static_cast<std::size_t>(scope.kind)]),
         mirror_.write(scope.node), flag(scope.strict), index_of(scope.parent)}));
  }
  return mirror_.write_list({mirror_.write_list(lists[0]), mirror_.write_list(lists[1]),
                             mirror_.write_list(lists[2]), mirror_.write_list(lists[3])});
}

Word ScriptQuestions::binding(const Binding& found) {
  std::vector<Word> declarations;
  std::vector<Word> reads;
  std::vector<Word> writes;
  for (const Node node : found.declarations) declarations.push_back(mirror_.write(node));
  for (const Use& use : found.uses) {
    const bool updates = use.access == Access::update;
    if (updates || use.access == Access::read) reads.push_back(mirror_.write(use.node));
    if (updates || use.access == Access::write) writes.push_back(mirror_.write(use.node));
  }
  return mirror_.write_list({mirror_.write_text(found.name),
                             mirror_.write_text(name_of(found.kind)), index_of(found.scope),
                             mirror_.write_list(declarations), mirror_.write_list(reads),
                             mirror_.write_list(writes), flag(found.captured),
                             flag(found.reassigned), flag(found.exported), flag(found.dynamic)});
}

// The arguments are the form wanted, the text, a node that gives the position, and the fillings.
Word ScriptQuestions::fill_template(List question) {
  const std::string_view form = program_.text(question[1]);
  const std::string_view text = program_.text(question[2]);
  const Value loc = program_.node(question[3]).loc();
  std::deque<std::vector<Node>> lists;
  std::vector<Filling> fillings;
  for (const Value value : program_.items(question[4])) {
    if (const Node node = program_.node(value)) {
      fillings.emplace_back(node);
    } else if (value.is(Kind::list)) {
      std::vector<Node>& nodes = lists.emplace_back();
      for (const Value item : program_.items(value)) nodes.push_back(program_.node(item));
      fillings.emplace_back(nodes);
    } else if (value.is(Kind::symbol)) {
      fillings.emplace_back(Name{program_.text(value)});
    } else if (value.is(Kind::string)) {
      fillings.emplace_back(program_.text(value));
    } else if (value.is(Kind::boolean)) {
      fillings.emplace_back(value.is_true());
    } else {
      fillings.emplace_back(program_.number_of(value));
    }
  }
  std::unique_ptr<PreparedTemplate>& prepared = templates_[text];
  if (!prepared) {
    mirror_.editing(
        [&] { prepared = std::make_unique<PreparedTemplate>(text, fillings.size(), program_); });
  }
  if (form == "expression") return mirror_.write(prepared->snippet.expression(loc, fillings));
  if (form == "statement") return mirror_.write(prepared->snippet.statement(loc, fillings));
  return mirror_.write(program_.list(prepared->snippet.statements(loc, fillings)));
}

// Takes the same arguments. True if other expressions and statements in place of these would give
// the same nodes around them, so that worker/templates.js may copy those.
bool ScriptQuestions::is_repeatable(List question) const {
  using templates::Form;
  if (program_.tree() != TreeKind::written) return false;
  const List fillings = program_.items(question[4]);
  const bool after_symbol = program_.phase() != Phase::syntax;
  const bool is_expression = program_.text(question[1]) == "expression";
  const Form form(program_.text(question[2]), hole_names(fillings.size()),
                  is_expression ? SourceGoal::expression : SourceGoal::statements, after_symbol);
  return form.own_names().empty() && std::ranges::all_of(form.parts(), [&](const Form::Part& part) {
           if (part.hole == Form::kNone) return true;
           // After `symbol`, what a name means depends on the declarations made so far.
           if (fillings[part.hole].is(Kind::symbol)) return !after_symbol && !part.is_declared;
           const bool only_holds =
               part.role == Form::Role::expression_hole || part.role == Form::Role::statement_hole;
           return only_holds && part.occurrence == Form::Occurrence::first &&
                  part.access == Access::read && !part.is_declared;
         });
}

}  // namespace hopstage
