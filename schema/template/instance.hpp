// One use of a template: makes the plan's nodes around the fillings.
#pragma once

#include <vector>

#include "schema/template/plan.hpp"
#include "schema/template/surroundings.hpp"
#include "schema/template/template.hpp"

namespace hopstage::templates {

class Instance {
 public:
  // `made` is room to work in, which outlives the instance so that it is allocated once.
  Instance(Plan& plan, Program& program, Surroundings& surroundings, Value loc,
           Snippet::Fillings fillings, std::vector<Node>& made);

  // What a node of the form, or a list of them, became.
  Node node(Value source) const;
  std::vector<Node> nodes(Value sources) const;

 private:
  void choose_names();
  Node make(std::size_t index);
  void fill(Node node, const Plan::Step& step) const;
  Value given_name(std::uint32_t hole) const;
  Value value(Value source, bool may_splice) const;
  void splice(const Form::Part& part, std::vector<Value>& out) const;
  Node expression_for(const Form::Part& part) const;
  Node as_expression(const Form::Part& part, Node given) const;
  Node as_statement(const Form::Part& part, Node given) const;
  [[noreturn]] void refuse(std::uint32_t hole, std::string_view complaint) const;

  Plan& plan_;
  const Form& form_;
  Program& program_;
  Surroundings& surroundings_;
  Builder build_;
  Value loc_;
  Snippet::Fillings fillings_;
  std::vector<Node>& made_;  // by part; null for a hole that a list fills
};

}  // namespace hopstage::templates
