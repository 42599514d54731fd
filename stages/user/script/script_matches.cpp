#include "stages/user/script/script_matches.hpp"

#include "schema/graph/walker.hpp"
#include "schema/pattern/shape.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage {

const Pattern& ScriptMatches::pattern(std::string_view text) {
  if (const auto known = patterns_.find(text); known != patterns_.end()) return known->second;
  if (program_.tree() != TreeKind::written) {
    throw Error(422, "no-written-tree", "`match` needs the written tree, and this is hopc's graph");
  }
  Pattern parsed(text);
  if (parsed.shape().roots.size() > 1) {
    throw Error(400, "bad-pattern",
                "`match` takes one node, but the pattern has several statements")
        .hint("Match each by itself, or their block, as in `{ $$$; a(); b(); $$$ }`.");
  }
  return patterns_.emplace(text, std::move(parsed)).first->second;
}

Word ScriptMatches::classes(std::string_view text) {
  const Pattern& wanted = pattern(text);
  std::vector<Word> flags;
  for (const ClassInfo& info : program_.classes().classes()) {
    flags.push_back(mirror_.write(Value::boolean(wanted.may_match(info))));
  }
  return mirror_.write_list(flags);
}

Word ScriptMatches::at(std::string_view text, Node node) {
  return written(pattern(text).match(node, subject_));
}

Word ScriptMatches::everywhere(std::string_view text) {
  const Pattern& wanted = pattern(text);
  std::vector<Word> answers;
  for (Cursor cursor(program_.root()); cursor.next();) {
    if (!cursor.entering() || !wanted.may_match(cursor.node().info())) continue;
    try {
      const Word answer = written(wanted.match(cursor.node(), subject_));
      answers.insert(answers.end(), {mirror_.write(cursor.node()), answer});
    } catch (const Error& error) {
      // The script may be in the middle of making that node. It can ask about it later.
      if (error.code != "bad-graph") throw;
    }
  }
  return mirror_.write_list(answers);
}

void ScriptMatches::use_bindings(std::shared_ptr<const BindingTable> table) {
  subject_ = Subject(program_, std::move(table));
}

Word ScriptMatches::written(const std::optional<Match>& match) {
  if (!match) return mirror_.write(Value::boolean(false));
  std::vector<Word> holes;
  for (const Capture& capture : match->captures) {
    if (patterns::is_nameless(capture.hole)) continue;
    const std::size_t name = capture.hole.find_first_not_of('$');
    const Value taken = capture.is == Capture::Is::list   ? program_.list(capture.nodes())
                        : capture.is == Capture::Is::word ? program_.symbol(capture.word)
                                                          : Value(capture.node);
    holes.push_back(
        mirror_.write_list({mirror_.write_text(capture.hole.substr(name)), mirror_.write(taken)}));
  }
  return mirror_.write_list(holes);
}

}  // namespace hopstage
