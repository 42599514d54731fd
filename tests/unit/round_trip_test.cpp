// Properties of intern and extern, on generated graphs and damaged requests.

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <random>

#include "schema/base/text.hpp"
#include "schema/wire/json/json_form.hpp"
#include "schema/wire/url/url_writer.hpp"
#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace round_trip_test {

// Makes programs of any class of a release, with every field filled as its type allows.
class Generator {
 public:
  Generator(Program& program, unsigned seed) : program_(program), random_(seed) {}

  void fill() {
    const Builder build(program_.root());
    std::vector<Node> statements;
    for (int count = 0; count < 3; ++count) {
      declarations_.push_back(build.parameter(text()));
      declarations_.back().set(Field::key, program_.integer(++last_key_));
      statements.push_back(declarations_.back());
    }
    for (int count = 0; count < 4; ++count) statements.push_back(node(Class::J2SStmt, 4));
    program_.root().set(Field::nodes, program_.list(statements));
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string text() {
    constexpr char32_t kPoints[] = {0,   1,   '\v', '\n', '"',  '\\',   '\\',   'u',    'a',
                                    ' ', '}', ':',  0x7F, 0xE9, 0x2028, 0xD83D, 0xDE42, 0x1F642};
    std::string made;
    for (std::size_t length = below(below(4) == 0 ? 40 : 6); length > 0; --length) {
      append_code_point(made, kPoints[below(std::size(kPoints))]);
    }
    return made;
  }

  Value number() {
    const auto real = std::bit_cast<double>(random_());
    if (below(2) == 0) return program_.integer(static_cast<std::int64_t>(random_()) >> below(64));
    if (below(8) == 0) return program_.big("123456789012345678901234567890");
    return program_.real(std::isnan(real) || below(4) == 0 ? -1.0 * below(3) : real);
  }

  Value anything(int depth) {
    switch (below(depth > 0 ? 6 : 5)) {
      case 0:
        return Value::unspecified();
      case 1:
        return Value::boolean(below(2) == 0);
      case 2:
        return number();
      case 3:
        return program_.string(text());
      case 4:
        return program_.symbol(text());
      default:
        return program_.list({anything(depth - 1), anything(depth - 1)});
    }
  }

  // Not those that need a repair or the bridge, or whose plain fields must hold nodes.
  bool is_usable(const ClassInfo& info) const {
    for (const Class kind :
         {Class::J2SProgram, Class::J2SExport, Class::J2SImport, Class::J2SPragma,
          Class::J2SBindExit, Class::J2STilde, Class::J2SDefault}) {
      if (info.is(kind)) return false;
    }
    for (const FieldInfo& field : info.fields) {
      const bool typed = program_.classes().find(field.type) != nullptr;
      if (field.role == Role::plain && !field.sent_as_key && (typed || field.known == Field::val) &&
          !info.is(Class::J2SLiteralValue)) {
        return false;
      }
      if (!field.sent_in_tree && !field.has_default) return false;
    }
    return true;
  }

  Node node(Class wanted, int depth) {
    const std::vector<ClassInfo>& classes = program_.classes().classes();
    const ClassInfo* info = program_.classes().find(wanted);
    for (int tries = 0; depth > 0 && tries < 20; ++tries) {
      const ClassInfo& other = classes[below(classes.size())];
      if (other.is(wanted) && is_usable(other)) info = &other;
    }
    const Node made = program_.make(*info);
    for (std::size_t slot = 0; slot < info->fields.size(); ++slot) {
      const FieldInfo& field = info->fields[slot];
      const bool optional = field.default_value != Value() || !field.sent_in_tree;
      if (optional && (below(3) != 0 || field.sent_as_key)) continue;
      made.set_slot(slot, value_for(*info, field, depth));
    }
    return made;
  }

  Value value_for(const ClassInfo& holder, const FieldInfo& field, int depth) {
    if (field.known == Field::loc || field.known == Field::endloc) {
      const auto offset = static_cast<std::int64_t>(random_() >> (30 + below(34)));
      return below(8) == 0 ? program_.position(text(), offset) : program_.position(offset);
    }
    if (field.sent_as_key) return declarations_[below(declarations_.size())];
    if (field.known == Field::key && holder.is(Class::J2SDecl))
      return program_.integer(++last_key_);
    if (field.type == "uint32") return program_.tagged(Kind::u32, below(1000));
    if (field.role == Role::plain) return anything(2);
    if (field.role == Role::owned) return node(Class::J2SDecl, 0);
    if (field.type.starts_with("pair")) {
      return program_.list({node(Class::J2SExpr, depth - 1), node(Class::J2SExpr, depth - 1)});
    }
    return node(Class::J2SExpr, depth - 1);
  }

  Program& program_;
  std::mt19937_64 random_;
  std::vector<Node> declarations_;
  int last_key_ = 100;
};

// Field by field, with the nodes of the two paired one to one.
bool same_graph(Program& left, Program& right) {
  std::map<NodeId, NodeId> twins;
  std::vector<std::pair<Value, Value>> pending{{left.root(), right.root()}};
  while (!pending.empty()) {
    const auto [one, other] = pending.back();
    pending.pop_back();
    if (one.kind() != other.kind()) return false;
    bool same = true;
    if (const Node node = left.node(one)) {
      const auto [twin, unseen] = twins.emplace(node.id(), other.payload());
      same = twin->second == other.payload() && &node.info() == &right.node(other).info();
      for (std::size_t slot = 0; same && unseen && slot < node.info().fields.size(); ++slot) {
        pending.emplace_back(node.get_slot(slot), right.node(other).get_slot(slot));
      }
    } else if (one.is(Kind::list)) {
      same = left.items(one).size() == right.items(other).size();
      for (std::size_t index = 0; same && index < left.items(one).size(); ++index) {
        pending.emplace_back(left.items(one)[index], right.items(other)[index]);
      }
    } else if (one.is(Kind::symbol) || one.is(Kind::string) || one.is(Kind::big)) {
      same = left.text(one) == right.text(other);
    } else if (one.is(Kind::position)) {
      same = left.position_of(one).file == right.position_of(other).file &&
             left.position_of(one).offset == right.position_of(other).offset;
    } else if (one.is(Kind::real)) {
      same = std::bit_cast<std::uint64_t>(left.number_of(one)) ==
             std::bit_cast<std::uint64_t>(right.number_of(other));
    } else if (one.is(Kind::integer) || one.is(Kind::u32)) {
      same = left.integer_of(one) == right.integer_of(other);
    } else {
      same = one == other;
    }
    if (!same) return false;
  }
  return true;
}

TEST_CASE("intern after extern is the identity on generated graphs") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    const char* start = seed % 2 == 0 ? "3.7/url-syntax/empty" : "3.3/url-syntax/empty";
    const auto program = intern_capture(start);
    program->root().set(Field::exports, Value::empty_list());
    Generator(*program, seed).fill();
    Buffer reply;
    write_url_reply(*program, reply);
    const auto again = intern_text(reply.view());
    REQUIRE(again->release() == program->release());
    REQUIRE(same_graph(*program, *again));

    Buffer form;
    write_json_form(*again, form);
    REQUIRE(is_valid_utf8(form.view()));
    apply_json_form(*again, form);
    REQUIRE(again->edits().empty());
  }
}

int status_of(std::string_view body, const Limits& limits = {},
              std::string_view pipeline = "identity") {
  try {
    Buffer bytes(body);
    compile(bytes, {.pipeline = pipeline, .body_type = BodyType::json, .limits = limits},
            StageTable::built_in());
    return 200;
  } catch (const Error& error) {
    return error.status;
  }
}

TEST_CASE("a request that is cut short anywhere gets 400") {
  for (const char* name :
       {"3.7/url-symbol/factorial", "3.3/url-syntax/numbers", "3.7/graph-symbol/factorial"}) {
    const std::string request = read_capture(name);
    for (std::size_t length = 0; length < request.rfind('}'); length += length < 3000 ? 1 : 37) {
      INFO(name << " cut at " << length);
      REQUIRE(status_of(request.substr(0, length)) == 400);
    }
  }
}

TEST_CASE("a garbled request is answered or refused, and most are refused") {
  std::mt19937 random(1);
  int refused = 0;
  for (const char* name : {"3.7/url-syntax/closures", "3.3/graph-symbol/factorial"}) {
    const std::string request = read_capture(name);
    for (int round = 0; round < 300; ++round) {
      std::string garbled = request;
      for (int count = 0; count < 3; ++count) {
        garbled[random() % garbled.size()] = "{}[]\",:\\0 x"[random() % 12];
      }
      const int status = status_of(garbled, {}, "js2http");
      REQUIRE((status == 200 || status == 400 || status == 422));
      refused += status == 400 ? 1 : 0;
    }
  }
  CHECK(refused > 400);
}

// A request whose program is `wrap` applied to itself `times` times over.
std::string nested_request(int times, Node (*wrap)(const Builder&, Node), bool as_json = false) {
  const auto program = intern_capture("3.7/url-syntax/empty");
  const Builder build(program->root());
  Node expression = build.name("a");
  for (int count = 0; count < times; ++count) expression = wrap(build, expression);
  program->root().set(Field::nodes, program->list({build.statement(expression)}));
  Buffer request;
  as_json ? write_json_form(*program, request) : write_url_reply(*program, request);
  return std::string(request.view());
}

Node add_access(const Builder& build, Node object) { return build.access(object, "b"); }

TEST_CASE("a chain 100,000 nodes deep passes") {
  const std::string request = nested_request(100'000, add_access);
  CHECK(run_pipeline("identity", request) == request);
  CHECK(run_pipeline("js2http+stats", request, "messages").find("depth 300005") !=
        std::string::npos);
  for (const char* emit : {"json", "outline", "dot"}) {
    CHECK(run_pipeline("identity", request, emit).size() > 1'000'000);
  }
}

TEST_CASE("each limit admits N and refuses N + 1") {
  const std::string request = nested_request(10, add_access);
  const std::size_t nodes = intern_text(request)->node_count();
  CHECK(status_of(request, {.max_nesting = 13}) == 200);
  CHECK(status_of(request, {.max_nesting = 12}) == 413);
  CHECK(status_of(request, {.max_nodes = nodes}) == 200);
  CHECK(status_of(request, {.max_nodes = nodes - 1}) == 413);
  CHECK(status_of(request, {.max_reply = request.size()}) == 200);
  CHECK(status_of(request, {.max_reply = request.size() - 1}) == 422);
  CHECK(status_of(request, {.max_pipeline = 2}, "identity+identity") == 200);
  CHECK(status_of(request, {.max_pipeline = 2}, "identity+identity+identity") == 413);
}

TEST_CASE("a small graph that stands for a vast tree is refused, not written") {
  std::string tree = R"({"__node__":"J2SDecl","id":{"__symbol__":"a"},"key":0,"loc":"a.js:0"})";
  for (int level = 1; level < 60; ++level) {
    tree.insert(0, R"({"__node__":"J2SDecl","id":{"__symbol__":"a"},"loc":"a.js:0","hint":[)");
    tree += fmt::format(R"(,{{"__node__":"J2SDecl","key":{}}}],"key":{}}})", level - 1, level);
  }
  const std::string request =
      R"({"__ast__":{"__node__":"J2SProgram","loc":"a.js:0","endloc":"a.js:0","path":"a.js",)"
      R"("nodes":[)" +
      tree + "]}}";
  CHECK(error_code([&] { run_pipeline("identity", request); }) == "reply-too-large");
  const std::string doubled = nested_request(
      60, [](const Builder& build, Node half) { return build.binary("+", half, half); }, true);
  CHECK(run_pipeline("stats", doubled, "messages").find("nodes 63,") != std::string::npos);
  CHECK(error_code([&] { run_pipeline("identity", doubled, "js"); }) == "reply-too-large");
}

}  // namespace round_trip_test
}  // namespace hopstage::testing
