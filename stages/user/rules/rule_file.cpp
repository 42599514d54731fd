#include "stages/user/rules/rule_file.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/emitfromevents.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <utility>

#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
#include "schema/base/trimming.hpp"
#include "schema/pattern/rule.hpp"
#include "schema/pattern/shape.hpp"
#include "schema/pattern/spelling.hpp"

namespace hopstage {
namespace {

// At a stray comma, yaml-cpp 0.7 gives empty documents without end.
void check_documents_advance(const std::string& text) {
  struct Starts : YAML::EmitFromEvents {
    using EmitFromEvents::EmitFromEvents;
    void OnDocumentStart(const YAML::Mark& mark) override {
      if (std::exchange(last, mark.pos) == mark.pos)
        throw YAML::ParserException(mark, "a stray sign");
    }
    int last = -1;
  };
  std::istringstream input(text);
  YAML::Emitter unread;
  Starts starts(unread);
  for (YAML::Parser parser(input); parser.HandleNextDocument(starts);) continue;
}

using Words = std::vector<std::string_view>;

Words condition_keys_and(Words others) {
  others.insert(others.begin(),
                {"pattern", "kind", "regex", "binding", "all", "any", "not", "inside", "has"});
  return others;
}

class RuleReader {
 public:
  RuleReader(std::string_view yaml, const std::string& path)
      : text_(without_byte_order_mark(yaml)), path_(path) {
    // yaml-cpp does not take a lone CR for a line end, as YAML does.
    for (std::size_t at = 0; (at = text_.find('\r', at)) != std::string::npos; ++at) {
      if (text_[at + 1] != '\n') text_[at] = '\n';
    }
  }

  Rulebook read() && {
    if (!is_valid_utf8(text_) || text_.find('\0') != std::string::npos) {
      throw fault_at(0, "the file is not UTF-8").hint("Save it as UTF-8.");
    }
    for (const YAML::Node& document : documents()) {
      if (document.IsSequence()) {
        for (const YAML::Node& entry : document) add_rule(entry);
      } else if (!document.IsNull()) {
        add_rule(document);
      }
    }
    if (rules_.empty())
      throw fault_at(0, "the file has no rule").hint("Begin one with `- pattern:`.");
    return {std::move(rules_), std::move(reports_)};
  }

 private:
  // With aliases, a short file can stand for a vast or endless one.
  static constexpr std::size_t kMostConditions = 20'000;
  static constexpr std::size_t kDeepest = 32;
  // Each can multiply the time of a search by the size of the program.
  static constexpr std::size_t kMostRelations = 3;
  static constexpr std::string_view kQuoteIt =
      "Put the code in single quotes, or on the next line after `|`.";

  struct Depth {
    std::size_t conditions = 0;
    std::size_t relations = 0;
  };

  Error fault_at(std::ptrdiff_t position, std::string message) const {
    const std::size_t offset = std::clamp<std::ptrdiff_t>(position, 0, std::ssize(text_));
    const LineIndex lines(text_);
    const LineIndex::Point point = lines.point(offset);
    return Error(500, "bad-rule", std::move(message))
        .at(Place{valid_utf8(path_), offset, point.line + 1U, point.column + 1U,
                  lines.excerpt(offset)});
  }
  Error fault(const YAML::Node& at, std::string message) const {
    return fault_at(at.Mark().pos, std::move(message));
  }

  std::vector<YAML::Node> documents() const try {
    check_documents_advance(text_);
    return YAML::LoadAll(text_);
  } catch (const YAML::Exception& error) {
    throw fault_at(error.mark.pos, "this is not YAML: " + printable(error.msg))
        .hint(std::string(likely_cause()));
  }

  // Those that cannot be seen, or that come with text pasted from a page, go first.
  std::string_view likely_cause() const {
    const auto holds = [&](std::string_view part) { return text_.find(part) != std::string::npos; };
    if (text_.starts_with("```") || holds("\n```")) return "Remove the lines of Markdown's fence.";
    if (holds("\n\t")) return "Indent with spaces, and not with tabs.";
    if (holds("\u00a0")) return "The file has a no-break space (U+00A0): make that a plain one.";
    return "Code that holds `: ` or ` #`, or begins with a sign, goes in single quotes.";
  }

  void check_keys(const YAML::Node& map, std::string_view what, const Words& known) const {
    if (!map.IsMap()) {
      throw fault(map, fmt::format("{} takes keys and values", what))
          .hint(fmt::format("Its keys are: {}.", fmt::join(known, ", ")));
    }
    std::set<std::string> seen;
    for (const auto& entry : map) {
      const std::string& key = entry.first.Scalar();
      if (std::ranges::count(known, key) == 0) {
        throw fault(entry.first, fmt::format("{} has no key {}", what, quoted_excerpt(key)))
            .hint(suggest_nearest(key, known));
      }
      if (!seen.insert(key).second)
        throw fault(entry.first, fmt::format("`{}` is given twice", key));
      // Such a value has no place of its own.
      if (entry.second.IsNull()) {
        throw fault(entry.first, fmt::format("`{}` has no value", key))
            .hint("Write \"\" for empty text, and 'null' for that word.");
      }
    }
  }

  // YAML reads `!$A` as a tag, `&x` as an anchor, and `[$A]` as a list.
  const std::string& text(const YAML::Node& node) const {
    const std::size_t start = std::min<std::size_t>(node.Mark().pos, text_.size());
    if (node.IsScalar() && text_[start] != '!') return node.Scalar();
    throw fault(node, "YAML does not read this as text").hint(std::string(kQuoteIt));
  }

  std::size_t choice(const YAML::Node& node, const Words& known) const {
    const auto found = std::ranges::find(known, text(node));
    if (found != known.end()) return found - known.begin();
    throw fault(node, fmt::format("{} cannot stand here", quoted_excerpt(text(node))))
        .hint(known.size() > 12
                  ? suggest_nearest(text(node), known) + " `hopstage types` lists the classes."
                  : fmt::format("Choose from: {}.", fmt::join(known, ", ")));
  }
  bool flag(const YAML::Node& node) const { return choice(node, {"false", "true"}) == 1; }

  // Moves the place of an error in a piece of code to the file.
  template <class Work>
  auto with_code(const YAML::Node& node, Work work) const try {
    return work(text(node));
  } catch (Error& error) {
    if (error.code == "bad-rule") throw;
    const std::string_view code = node.Scalar();
    std::size_t offset = node.Mark().pos;
    if (error.place) {
      // Line by line, since a block of text is indented in the file.
      const std::size_t place = std::min(error.place->offset, code.size());
      std::size_t found = offset;
      for (std::size_t start = 0, end = 0; found != std::string::npos && start <= place;
           start = end + 1) {
        end = std::min(code.find('\n', start), code.size());
        found = text_.find(code.substr(start, end - start), found);
        if (found != std::string::npos) found += std::min(end, place) - start;
      }
      if (found != std::string::npos) offset = found;
    }
    throw fault_at(static_cast<std::ptrdiff_t>(offset), error.message).hint(error.advice);
  }

  void add_rule(const YAML::Node& entry) {
    check_keys(
        entry, "a rule",
        condition_keys_and({"id", "message", "severity", "fix", "unsafe", "constraints", "rule"}));
    Rule rule{.condition = conditions_in(entry, {})};
    if (rule.condition.anchors().empty()) {
      throw fault(entry,
                  "a rule needs a `pattern` or a `kind`, or an `any` whose every part has one");
    }
    if (const YAML::Node constraints = entry["constraints"]) add_constraints(constraints, rule);
    if (const YAML::Node unsafe = entry["unsafe"]) rule.is_unsafe = flag(unsafe);
    if (const YAML::Node fix = entry["fix"])
      with_code(fix, [&](std::string_view code) { rule.set_fix(code); });
    rules_.push_back(std::move(rule));

    RuleReport& report = reports_.emplace_back();
    if (const YAML::Node message = entry["message"]) report.message = text(message);
    while (report.message.ends_with('\n')) report.message.pop_back();
    if (const YAML::Node severity = entry["severity"]) {
      report.severity = static_cast<Severity>(choice(severity, {"error", "warning", "note"}));
    }
    if (const YAML::Node id = entry["id"])
      with_code(id, check_finding_code), report.code = text(id);
  }

  // ast-grep writes `A` for the hole `$A` or `$$$A`.
  void add_constraints(const YAML::Node& map, Rule& rule) {
    std::map<std::string_view, std::string_view> holes;
    for (const Pattern* const pattern : rule.condition.patterns()) {
      for (const patterns::Occurrence& each : pattern->shape().sample.occurrences()) {
        if (patterns::is_nameless(each.hole)) continue;
        holes.emplace(each.hole, each.hole);
        holes.emplace(each.hole.substr(each.hole.find_first_not_of('$')), each.hole);
      }
    }
    Words names;
    for (const auto& [name, hole] : holes) names.push_back(name);
    check_keys(map, "`constraints`, which takes the names of holes,", names);
    for (const auto& entry : map) {
      rule.constraints.emplace_back(holes[entry.first.Scalar()], condition(entry.second, {}));
    }
  }

  // Text alone is a pattern.
  Condition condition(const YAML::Node& node, Depth depth, const Words& other_keys = {}) {
    if (++count_ > kMostConditions || ++depth.conditions > kDeepest) {
      throw fault(node, fmt::format("a file takes {} conditions, nested up to {} deep",
                                    kMostConditions, kDeepest));
    }
    if (node.IsScalar()) return pattern(node);
    check_keys(node, "a condition", condition_keys_and(other_keys));
    Condition made = conditions_in(node, depth);
    if (made.is == Condition::Is::all && made.parts.empty())
      throw fault(node, "this condition asks for nothing");
    return made;
  }

  Condition conditions_in(const YAML::Node& map, Depth depth) {
    using Is = Condition::Is;
    std::vector<Condition> parts;
    for (const auto& entry : map) {
      const std::string& key = entry.first.Scalar();
      const YAML::Node& value = entry.second;
      if (key == "pattern") parts.insert(parts.begin(), pattern(value));
      if (key == "rule") parts.push_back(condition(value, depth));
      if (key == "kind") parts.push_back({.is = Is::kind, .kind = kind(value)});
      if (key == "regex") parts.push_back(regex(value));
      if (key == "binding") parts.push_back({.is = Is::binding, .facts = facts(value)});
      if (key == "all") parts.push_back(Condition::all_of(list(value, depth)));
      if (key == "any") parts.push_back({.is = Is::any, .parts = list(value, depth)});
      if (key == "not") parts.push_back({.is = Is::not_, .parts = {condition(value, depth)}});
      if (key == "inside") parts.push_back(relation(Is::inside, value, depth));
      if (key == "has") parts.push_back(relation(Is::has, value, depth));
    }
    return Condition::all_of(std::move(parts));
  }

  Condition pattern(const YAML::Node& node) const {
    return with_code(node, [](std::string_view code) { return Condition::of(Pattern(code)); });
  }

  std::vector<Condition> list(const YAML::Node& node, Depth depth) {
    if (!node.IsSequence() || node.size() == 0)
      throw fault(node, "`all` and `any` take a list of conditions");
    std::vector<Condition> parts;
    for (const YAML::Node& entry : node) parts.push_back(condition(entry, depth));
    return parts;
  }

  Condition relation(Condition::Is is, const YAML::Node& node, Depth depth) {
    if (++depth.relations > kMostRelations) {
      throw fault(node, fmt::format("`inside` and `has` nest up to {} deep", kMostRelations));
    }
    Condition made{.is = is, .parts = {condition(node, depth, {"stopBy"})}};
    if (!node.IsMap() || !node["stopBy"]) return made;
    const YAML::Node stop = node["stopBy"];
    if (stop.IsScalar()) {
      made.neighbours_only = choice(stop, {"end", "neighbor"}) == 1;
    } else {
      made.parts.push_back(condition(stop, depth));
    }
    return made;
  }

  Class kind(const YAML::Node& node) const {
    Words names;
    for (std::size_t each = 0; each < static_cast<std::size_t>(Class::Unknown); ++each) {
      names.push_back(name_of(static_cast<Class>(each)));
    }
    return static_cast<Class>(choice(node, names));
  }

  // RE2 takes time in proportion to the text, whatever the expression.
  Condition regex(const YAML::Node& node) const {
    const auto compiled = std::make_shared<const RE2>(text(node), RE2::Quiet);
    if (!compiled->ok()) {
      throw fault(node, "bad regular expression: " + printable(compiled->error()))
          .hint(
              "The syntax is RE2's, which has no lookaround and no backreference; `not` can stand "
              "in for `(?!`.");
    }
    return {.is = Condition::Is::text, .accepts_text = [compiled](std::string_view subject) {
              return RE2::PartialMatch({subject.data(), subject.size()}, *compiled);
            }};
  }

  BindingFacts facts(const YAML::Node& node) const {
    check_keys(node, "`binding`", {"kind", "reassigned", "exported", "from"});
    BindingFacts facts;
    if (const YAML::Node kind = node["kind"]) {
      Words kinds;
      for (std::size_t each = 0; each <= static_cast<std::size_t>(BindingKind::global); ++each) {
        kinds.push_back(name_of(static_cast<BindingKind>(each)));
      }
      facts.kind = static_cast<BindingKind>(choice(kind, kinds));
    }
    if (const YAML::Node reassigned = node["reassigned"]) facts.reassigned = flag(reassigned);
    if (const YAML::Node exported = node["exported"]) facts.exported = flag(exported);
    if (const YAML::Node from = node["from"]) facts.from = text(from);
    return facts;
  }

  std::string text_;
  const std::string& path_;
  std::vector<Rule> rules_;
  std::vector<RuleReport> reports_;
  std::size_t count_ = 0;
};

}  // namespace

Rulebook read_rule_file(std::string_view yaml, const std::string& path) {
  return RuleReader(yaml, path).read();
}

}  // namespace hopstage
