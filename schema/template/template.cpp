// A Template parses its text into forms, a Snippet translates a form into a plan for its program,
// and each use is an instance of that plan.

#include "schema/template/template.hpp"

#include <array>
#include <list>
#include <mutex>
#include <optional>

#include "schema/template/instance.hpp"

namespace hopstage {

using templates::Form;
using templates::Instance;

// `{}` and `function f() {}` read one way as an expression and another as statements.
struct Template::Forms {
  const Form& get(SourceGoal goal, bool after_symbol) {
    const std::scoped_lock lock(mutex);
    auto& form = parsed[goal == SourceGoal::expression ? 1 : 0][after_symbol ? 1 : 0];
    if (!form) form = std::make_unique<Form>(text, hole_names, goal, after_symbol);
    return *form;
  }

  std::string text;
  std::vector<std::string> hole_names;
  std::mutex mutex;
  std::array<std::array<std::unique_ptr<Form>, 2>, 2> parsed;
};

Template::Template(std::string_view javascript, std::vector<std::string> hole_names)
    : forms_(std::make_unique<Forms>()) {
  forms_->text = javascript;
  forms_->hole_names = std::move(hole_names);
}

Template::~Template() = default;

struct Snippet::State {
  State(Template::Forms& forms, Program& program, Placement placement)
      : forms(forms), program(program), placement(placement), surroundings(program, placement) {}

  Instance& build(SourceGoal goal, Value loc, Fillings fillings) {
    std::optional<Instance>& instance = instances[goal == SourceGoal::expression ? 1 : 0];
    if (!instance) instance.emplace(form(goal), program, surroundings);
    instance->build(loc, fillings);
    return *instance;
  }

  // Each request may bring classes of its own, so a form for hopc's graph is not shared.
  const Form& form(SourceGoal goal) {
    const bool after_symbol = program.phase() != Phase::syntax;
    if (program.tree() == TreeKind::written) return forms.get(goal, after_symbol);
    return lowered.emplace_back(forms.text, forms.hole_names, goal, after_symbol,
                                program.shared_classes());
  }

  // In hopc's graph after `symbol`, declarations live apart from their statements.
  void place_declarations(const std::vector<Node>& declared, std::vector<Node>& statements,
                          Value loc) {
    if (placement == Placement::top_level) {
      std::vector<Node> all = program.root().children(Field::decls).to_vector();
      all.insert(all.end(), declared.begin(), declared.end());
      program.root().set(Field::decls, program.list(all));
      return;
    }
    for (const Node declaration : declared) {
      if (declaration.text(Field::binder) != "let") {
        throw templates::bad_template(
            "in hopc's graph after `symbol`, a template's own `var` or function cannot be hoisted")
            .hint("Use `let` or `const`.");
      }
      declaration.set(Field::scope, program.symbol("local"));
    }
    statements = {Builder(program, loc)
                      .node(Class::J2SLetBlock, {{Field::decls, program.list(declared)},
                                                 {Field::nodes, program.list(statements)}})};
  }

  Template::Forms& forms;
  Program& program;
  Placement placement;
  templates::Surroundings surroundings;
  std::list<Form> lowered;
  std::array<std::optional<Instance>, 2> instances;
};

Snippet::Snippet(const Template& source, Program& program, Placement placement)
    : state_(std::make_unique<State>(*source.forms_, program, placement)) {}

Snippet::Snippet(Snippet&&) noexcept = default;
Snippet& Snippet::operator=(Snippet&&) noexcept = default;
Snippet::~Snippet() = default;

Node Snippet::expression(Value loc, Fillings fillings) {
  Instance& instance = state_->build(SourceGoal::expression, loc, fillings);
  const Form& form = instance.form();
  return instance.node(form.program().item_span(form.results()).front());
}

std::vector<Node> Snippet::statements(Value loc, Fillings fillings) {
  Instance& instance = state_->build(SourceGoal::statements, loc, fillings);
  std::vector<Node> result = instance.nodes(instance.form().results());
  const std::vector<Node> declared = instance.nodes(instance.form().hoisted());
  if (!declared.empty()) state_->place_declarations(declared, result, loc);
  return result;
}

Node Snippet::statement(Value loc, Fillings fillings) {
  const std::vector<Node> result = statements(loc, fillings);
  return result.size() == 1 ? result.front() : Builder(state_->program, loc).block(result);
}

}  // namespace hopstage
