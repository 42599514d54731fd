// What a JavaScript stage may ask: parents, bindings, templates and the JSON form are written once,
// here in C++. worker/context.js and worker/bindings.js ask.
#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "schema/bindings/bindings.hpp"
#include "schema/parse/comments.hpp"
#include "stages/user/script/packet.hpp"
#include "stages/user/script/script_matches.hpp"

namespace hopstage {

class ScriptQuestions {
 public:
  ScriptQuestions(Program& program, ProgramMirror& mirror);
  ~ScriptQuestions();

  static bool may_edit(std::string_view verb);
  // `question` is the verb and then its arguments.
  Word answer(std::string_view verb, List question);

 private:
  struct PreparedTemplate;

  Word flag(bool value) { return mirror_.write(Value::boolean(value)); }
  Word number(std::size_t value) { return mirror_.write(program_.integer(value)); }
  template <class Part>
  Word index_of(const Part* part) {
    return part != nullptr ? number(part->index) : flag(false);
  }

  Word parents();
  Word place(Node node);
  Word span(Node node);
  Word comments(const std::vector<Comment>& found);
  Word annotations();
  Word json_form();
  Word bindings();
  Word binding(const Binding& found);
  Word fill_template(List question);
  bool is_repeatable(List question) const;

  Program& program_;
  ProgramMirror& mirror_;
  Bindings bindings_;
  ScriptMatches matches_;
  std::shared_ptr<const BindingTable> table_;  // the last that was sent
  std::map<std::string_view, std::unique_ptr<PreparedTemplate>> templates_;
};

}  // namespace hopstage
