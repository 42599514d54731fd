// The parser's limits and its record. What it accepts and refuses is in tests/node/source.test.mjs.

#include "schema/parse/parser.hpp"

#include "schema/graph/verifier.hpp"
#include "schema/graph/walker.hpp"
#include "schema/hopc/lift.hpp"
#include "schema/parse/recorded.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage::testing::parser_test {
namespace {

std::unique_ptr<Program> parse(std::string_view source, std::string_view file = "test.js") {
  auto program = std::make_unique<Program>();
  program->set_file(file);
  program->set_source(source);
  parse_javascript(*program);
  program->seal();
  verify(*program);
  return program;
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

std::string tokens_of(std::string_view source, TokenCategory category) {
  std::string found;
  const auto program = parse(source);
  const SourceRecord& record = source_record(*program);
  for (const Token& token : category == TokenCategory::comment ? record.comments : record.tokens) {
    if (token_category(token.kind) != category) continue;
    found += "<" + std::string(source.substr(token.begin, token.end - token.begin)) + ">";
  }
  return found;
}

// The text of each node of a class, in the order of the walk.
std::string texts_of(Program& program, Class kind) {
  std::string found;
  walk(program, [&](J2SNode node) {
    if (node.is(kind)) found += "<" + std::string(source_text(node)) + ">";
  });
  return found;
}

}  // namespace

TEST_CASE("parser: chains of any length stay within the nesting limit") {
  constexpr std::size_t kLinks = 20 * kMostSourceNesting;
  for (const auto& [link, last] :
       std::initializer_list<std::pair<const char*, const char*>>{{"a + ", "a"},
                                                                  {"a && b || ", "a"},
                                                                  {"f().", "g()"},
                                                                  {"a?.", "b"},
                                                                  {"a.", "b++"},
                                                                  {"a = ", "1"},
                                                                  {"a ? b : ", "c"},
                                                                  {"a, ", "a"},
                                                                  {"if (a) b; else ", "c"}}) {
    const std::string source = repeated(link, kLinks) + last;
    INFO(source.substr(0, 40));
    CHECK(parse(source)->node_count() > kLinks);
  }
}

TEST_CASE("parser: every kind of nesting is read up to the limit and refused past it") {
  struct Nest {
    const char* open;
    const char* close;
    std::size_t levels;
  };
  for (const Nest nest : std::initializer_list<Nest>{{"(", ")", 1},
                                                     {"[", "]", 1},
                                                     {"f(", ")", 1},
                                                     {"{", "}", 1},
                                                     {"!", "", 1},
                                                     {"new ", "", 1},
                                                     {"a ** ", "", 1},
                                                     {"a => ", "", 1},
                                                     {"`${", "}`", 1},
                                                     {"while (a) ", "", 1},
                                                     {"a ? ", " : b", 1},
                                                     {"[", "] = b", 1},
                                                     {"({a: ", "})", 2},
                                                     {"function f() {", "}", 1},
                                                     {"(class extends ", " {})", 2}}) {
    const auto source = [&](std::size_t depth) {
      return repeated(nest.open, depth / nest.levels) + "a" +
             repeated(nest.close, depth / nest.levels);
    };
    INFO(source(2));
    CHECK(error_code([&] { parse(source(kMostSourceNesting - 2)); }) == "no error");
    CHECK(error_code([&] { parse(source(100 * kMostSourceNesting)); }) == "source-too-deep");
  }
}

TEST_CASE("tokens: the grammar tells a regular expression from a division") {
  CHECK(tokens_of("if (a) /b/g.test(c); x = (a) /b/g; {} /c/; y = {} /d/ 1; a++ /e/ 2; z = /=/",
                  TokenCategory::regexp) == "</b/g></c/></=/>");
  CHECK(tokens_of("`a${ {b: `c`}.b }d${e}`", TokenCategory::template_text) ==
        "<`a${><`c`><}d${><}`>");
  CHECK(tokens_of("#!/bin/node\n/* a */ b // c\r\n'/* d */'", TokenCategory::comment) ==
        "<#!/bin/node></* a */><// c>");
}

TEST_CASE("record: a span is the text that the node was written as") {
  using enum Class;
  struct Case {
    const char* source;
    Class kind;
    const char* texts;
  };
  for (const Case& each : std::initializer_list<Case>{
           {"x = (a) + b /* c */ * -1;", J2SBinary, "<(a) + b /* c */ * -1><b /* c */ * -1>"},
           {"a = b ? c : d = e // f", J2SAssig, "<a = b ? c : d = e><d = e>"},
           {"if (a) b; else if (c) d\ne", J2SIf, "<if (a) b; else if (c) d><if (c) d>"},
           {"if (a) return;", J2SNop, "<>"},
           {"f(async (a) => ({}), async b => b)", J2SArrow, "<async (a) => ({})><async b => b>"},
           {"({ async *m(a) {}, get b() {} })", J2SFun, "<(a) {}><() {}>"},
           {"let { a = 1, b: [...c] } = d", J2SPatternItem, "<a = 1><b: [...c]><...c>"},
           {"(a)?.b().c; new (d)`e`", J2SOptionalChain, "<(a)?.b().c>"},
           {"'a\\n'.b, `é`, `c${d}`", J2SString, "<'a\\n'><b><`é`><c><>"},
           {"export const a = 1; for (var b of c);", J2SVarDecls, "<export const a = 1;><var b>"},
           {"class A { static b = 1; }", J2SClassElement, "<static b = 1;>"}}) {
    INFO(each.source);
    CHECK(texts_of(*parse(each.source), each.kind) == each.texts);
  }
}

TEST_CASE("record: a request's nodes get the spans that its source gives") {
  using enum Class;
  for (const std::string folder :
       {"3.7/graph-syntax", "3.7/graph-symbol", "3.3/graph-syntax", "3.3/graph-symbol"}) {
    const auto paths = list_fixtures("fixtures/hopc/captures/" + folder, ".request");
    CHECK(paths.size() > 20);
    for (const std::string& path : paths) {
      INFO(path);
      const auto graph = intern_text(read_fixture(path));
      graph->set_phase(find_phase(*graph));
      const Lifted lifted = lift(*graph);
      const auto parsed = parse(graph->source().value_or("?"), graph->file());
      for (const Class kind : {J2SFun, J2SIf, J2SCall, J2SAccess, J2SBinary, J2SLoop, J2SReturn}) {
        CHECK(texts_of(*lifted.tree, kind) == texts_of(*parsed, kind));
      }
    }
  }
}

}  // namespace hopstage::testing::parser_test
