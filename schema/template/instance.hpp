// Uses of a template: each makes the plan's nodes around the fillings.
#pragma once

#include <vector>

#include "schema/template/plan.hpp"
#include "schema/template/surroundings.hpp"
#include "schema/template/template.hpp"

namespace hopstage::templates {

// It serves one use after another, so that its room to work in is allocated once.
class Instance {
 public:
  Instance(const Form& form, Program& program, Surroundings& surroundings);

  const Form& form() const { return form_; }
  void build(Value loc, Snippet::Fillings fillings);
  // What a node of the form, or a list of them, became in the last build.
  Node node(Value source);
  std::vector<Node> nodes(Value sources);

 private:
  bool is_copied(const Form::Part& part) const;
  void choose_names();
  Node stand_in(std::size_t index);
  void fill(Node node, const Plan::Step& step);
  void complete(Node node, Node source) const;
  Value given_name(std::uint32_t hole) const;
  Value value(Value source, bool may_splice);
  void splice(const Form::Part& part);
  Node from_constant(const Form::Part& part) const;
  Node from_node(const Form::Part& part, Node given) const;
  Node as_expression(const Form::Part& part, Node given) const;
  [[noreturn]] void refuse(std::uint32_t hole, std::string_view complaint) const;
  Builder builder() const { return {program_, loc_}; }

  const Form& form_;
  Plan plan_;
  Program& program_;
  Surroundings& surroundings_;
  Value loc_;
  Snippet::Fillings fillings_;
  std::vector<Node> made_;    // by part; null for a hole that a list fills
  std::vector<Value> items_;  // of the lists being made, innermost last
};

}  // namespace hopstage::templates
