// Finds code by example, and fixes it.
//
//   match;pattern=$A.indexOf($B) !== -1;fix=$A.includes($B)
//
// Each match is a note. A fix that is not safe is reported and not applied.

#include "stages/match.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "schema/base/line_index.hpp"
#include "schema/base/trimming.hpp"
#include "schema/parse/parser.hpp"
#include "schema/pattern/fixer.hpp"
#include "schema/pattern/spelling.hpp"
#include "stages/findings/ignoring.hpp"
#include "stages/findings/text_edits.hpp"

namespace hopstage {
namespace {

// It is no JavaScript, so it cannot be meant as a fix, as the empty text can.
constexpr std::string_view kNoFix = "-";

// From the first to the last.
std::optional<Span> span_of_run(Node first, Node last) {
  const SourceRecord& record = source_record(first.program());
  const std::optional<Span> begin = record.span(first);
  const std::optional<Span> end = record.span(last);
  if (!record.exact || !begin || !end || begin->begin > end->end) return std::nullopt;
  return Span{begin->begin, end->end};
}

std::optional<Span> span_of(const Match& match) {
  return span_of_run(match.node, match.following.empty() ? match.node : match.following.back());
}

// By rule and span.
using FixTexts = std::map<std::tuple<const Rule*, std::uint32_t, std::uint32_t>, Fix>;

// Each match's fix as if it were the only one, in the source as it arrived. A round parses that
// again, and makes the fixes of matches that neither overlap nor are neighbours.
FixTexts fixes_as_text(Program& program, const RuleSet& rules) {
  constexpr int kMostRounds = 16;
  constexpr std::size_t kTokensApart = 3;  // a removal can take `; else` with it
  FixTexts texts;
  bool has_more = true;
  for (int round = 0; has_more && round < kMostRounds; ++round) {
    has_more = false;
    Program parsed(program.limits(), program.deadline());
    parsed.set_file(program.file());
    parsed.set_kind(program.kind());
    parsed.set_source(program.source().value_or(""));
    parse_javascript(parsed);
    parsed.seal();
    Subject subject(parsed);
    std::vector<RuleMatch> chosen;
    std::vector<Span> places;
    const SourceRecord& record = source_record(parsed);
    for (RuleMatch& found : rules.search(subject)) {
      const std::optional<Span> span = span_of(found.match);
      if (!span || !found.rule->fix || texts.contains({found.rule, span->begin, span->end}))
        continue;
      if (!places.empty() &&
          record.token_from(span->begin) < record.token_from(places.back().end) + kTokensApart) {
        has_more = true;
        continue;
      }
      places.push_back(*span);
      chosen.push_back(std::move(found));
    }
    if (chosen.empty()) break;
    const std::vector<FixOutcome> outcomes = apply_fixes(chosen, subject);
    std::vector<Span> changed;
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      if (outcomes[index].fixed) changed.push_back(places[index]);
    }
    std::vector<Fix> fixes = changed.empty() ? std::vector<Fix>() : fixes_at(parsed, changed);
    auto fix = fixes.begin();
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      texts[{chosen[index].rule, places[index].begin, places[index].end}] =
          outcomes[index].fixed ? std::move(*fix++) : Fix();
    }
  }
  return texts;
}

std::string first_line_of(Program& program, Span span) {
  constexpr std::size_t kLongest = 200;
  const std::string_view text =
      program.source().value_or("").substr(span.begin, span.end - span.begin);
  const std::size_t size = std::min(text.substr(0, kLongest).find_first_of("\r\n"), kLongest);
  if (size >= text.size()) return std::string(text);
  return std::string(first_characters(text, size)) + " ...";
}

std::string text_of_capture(const Capture& capture) {
  if (capture.is == Capture::Is::word) return std::string(capture.word);
  const std::vector<Node> nodes = capture.nodes();
  if (nodes.empty()) return {};
  if (const auto span = span_of_run(nodes.front(), nodes.back())) {
    return first_line_of(capture.node.program(), *span);
  }
  const std::string_view name = patterns::name_used(capture.node);
  return std::string(name.empty() ? capture.hole : name);
}

std::string with_holes_filled(std::string_view message, const Match& match) {
  std::string text;
  for (std::size_t at = 0; (at = message.find('$')) != std::string_view::npos;) {
    text += message.substr(0, at);
    message.remove_prefix(at);
    const std::size_t name = message.starts_with("$$$") ? 3 : 1;
    const std::string_view hole =
        message.substr(0, message.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789", name));
    const Capture* const capture = match.find(hole);
    text += capture != nullptr ? text_of_capture(*capture) : std::string(hole);
    message.remove_prefix(hole.size());
  }
  return text += message;
}

void match(Program& program, Context& context) {
  const std::string_view fix = context.option("fix");
  if (context.option("pattern").empty()) {
    throw Error(400, "bad-option", "stage match needs a pattern")
        .hint(
            "Write match;pattern=TEXT, with %2B for a plus, %3B for a semicolon and %25 for `%`.");
  }
  Rulebook::of_pattern(context.option("pattern"), fix == kNoFix ? std::nullopt : std::optional(fix),
                       context.flag("unsafe"))
      .apply(program, context);
}

}  // namespace

Rulebook::Rulebook(std::vector<Rule> rules, std::vector<RuleReport> reports)
    : rules_(std::make_shared<const RuleSet>(std::move(rules))), reports_(std::move(reports)) {}

Rulebook Rulebook::of_pattern(std::string_view pattern, std::optional<std::string_view> fix,
                              bool is_unsafe) {
  Rule rule{.condition = Condition::of(Pattern(pattern)), .is_unsafe = is_unsafe};
  if (fix) rule.set_fix(*fix);
  return {{rule}, {{Severity::note}}};
}

void Rulebook::apply(Program& program, Context& context, bool fixes) const {
  if (program.tree() != TreeKind::written) {
    throw Error(422, "no-written-tree",
                "patterns need the written tree, which ends at hopc's `symbol`")
        .hint("Put the stage after `syntax` or `symbol`.");
  }
  Subject subject(program);
  std::vector<RuleMatch> matches = rules_->search(subject);
  if (matches.empty()) return;

  const auto report_of = [&](const RuleMatch& found) -> const RuleReport& {
    return reports_[found.rule - rules_->rules().data()];
  };
  const IgnoredCodes ignored = ignored_codes(program);
  std::erase_if(matches, [&](const RuleMatch& found) {
    const std::optional<Span> span = ignored.empty() ? std::nullopt : span_of(found.match);
    const std::string& code = report_of(found).code;
    return span && ignored.contains({program.lines().point(span->begin).line + 1,
                                     code.empty() ? context.stage() : code});
  });

  // With no `emit`, a stage is told that everything is wanted.
  const bool writes_sarif = context.wants("sarif") && !context.wants("");
  const auto has_fix = [](const RuleMatch& found) {
    return found.rule->fix && span_of(found.match);
  };
  FixTexts texts =
      writes_sarif && !context.input().document && std::ranges::any_of(matches, has_fix)
          ? fixes_as_text(program, *rules_)
          : FixTexts();
  std::vector<FixOutcome> outcomes =
      fixes ? apply_fixes(matches, subject) : std::vector<FixOutcome>(matches.size());
  for (std::size_t index = 0; index < matches.size(); ++index) {
    const Match& match = matches[index].match;
    const auto& [severity, code, message] = report_of(matches[index]);
    const std::optional<Span> span = span_of(match);
    std::string text = with_holes_filled(message, match);
    if (text.empty()) text = span ? first_line_of(program, *span) : "a match";
    const auto fix = span ? texts.find({matches[index].rule, span->begin, span->end}) : texts.end();
    context.finding(match.node, {.severity = severity,
                                 .code = code,
                                 .message = std::move(text),
                                 .span = span,
                                 .fix = fix != texts.end() ? std::move(fix->second) : Fix(),
                                 .fixed = outcomes[index].fixed,
                                 .not_fixed = std::move(outcomes[index].refusal)});
  }
}

Stage match_stage() {
  return {
      .name = "match",
      .summary = "Finds code by example, and fixes it",
      .run = match,
      .options = {
          {"pattern", "", "JavaScript with holes: $A, $_ and $$$REST"},
          {"fix", std::string(kNoFix),
           "What to write in its place; empty to remove it, or - for no fix"},
          {"unsafe", "false", "Also fix where a hole's effects could change", {"false", "true"}}}};
}

}  // namespace hopstage
