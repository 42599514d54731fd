#include "schema/wire/intern.hpp"

#include <fmt/core.h>

#include "schema/base/text.hpp"
#include "schema/graph/verifier.hpp"
#include "schema/parse/parser.hpp"
#include "schema/wire/graph/graph_reader.hpp"
#include "schema/wire/json/json_form_reader.hpp"
#include "schema/wire/url/url_reader.hpp"

namespace hopstage {
namespace {

using wire::Scanner;

// `{"key":`, or as much of that as there is. `{ "use strict"; }` is source.
bool opens_as_json_object(std::string_view body) {
  Scanner scanner(body);
  if (!scanner.skip('{')) return false;
  if (scanner.skip('"')) {
    const std::size_t quote = scanner.rest().find('"');
    if (quote == std::string_view::npos) return true;
    scanner.next += quote + 1;
    if (scanner.peek() == ':') return true;
  }
  scanner.peek();
  return scanner.rest().empty();
}

void refuse_other_encodings(std::string_view body) {
  if (body.starts_with("\x1F\x8B")) {
    throw Error(400, "bad-encoding", "the input is compressed with gzip").hint("Unpack it first.");
  }
  if (body.starts_with("\xFF\xFE") || body.starts_with("\xFE\xFF")) {
    throw Error(400, "bad-encoding", "the input is UTF-16").hint("Save it as UTF-8.");
  }
}

// hopc writes stray commas here, and repeats keys.
void read_config(Scanner& scanner, Program& program) {
  wire::TaggedReader values(scanner, program);
  values.map_nodes([&](std::int64_t) -> NodeId { scanner.fail("`config` cannot hold a node"); });
  scanner.expect('{');
  for (bool separated = true; !scanner.skip('}');) {
    if (scanner.skip(',')) {
      separated = true;
      continue;
    }
    if (!std::exchange(separated, false)) scanner.fail_expecting("`,` or `}`");
    const Value key = program.string(scanner.string());
    if (!is_valid_utf8(program.text(key))) scanner.fail("a key of `config` is not UTF-8");
    scanner.expect(':');
    program.set_config(key, values.read());
  }
}

void read_request(Scanner& scanner, Program& program) {
  wire::JsonFormReader form(scanner, program);
  const auto read_once = [&](void (*read)(Scanner&, Program&)) {
    if (program.node_count() != 0 || form.has_nodes()) scanner.fail("the request has two programs");
    read(scanner, program);
  };
  scanner.members([&](std::string_view key) {
    if (key == "graph") return read_once(wire::read_graph);
    if (key == "__ast__") return read_once(wire::read_url_tree);
    if (key == "config") return read_config(scanner, program);
    if (key == "source") return program.set_source(wire::TaggedReader(scanner, program).text());
    if (key == "ast") {
      return scanner.members([&](std::string_view inner) {
        inner == "__ast__" ? read_once(wire::read_url_tree) : scanner.skip_value();
      });
    }
    if (program.node_count() != 0 || !form.take(key)) scanner.skip_value();
  });
  scanner.expect_end();
  if (program.node_count() != 0) return;
  if (!form.has_nodes()) {
    throw Error(400, "bad-request", "the request has no `ast`, `graph`, `__ast__` or `nodes`")
        .at_byte(0)
        .hint("Send what hopc sends, the output of emit=json, or JavaScript source.");
  }
  program.set_dialect(Dialect::json);
  form.finish();
  // No compiler vouches for this form: people and programs write it.
  verify_fields(program);
}

void parse_as(Program& program, const StatedKind& stated) try {
  program.set_kind(stated.kind);
  parse_javascript(program);
} catch (Error& error) {
  if (error.code == "syntax-error" && error.advice.empty() && stated.kind != FileKind::unknown) {
    error.advice = fmt::format("The file's type is `{}`, by {}. --type and ?type= override it.",
                               name_of(stated.kind), stated.stated_by);
  }
  throw;
}

}  // namespace

bool is_request(Buffer& body, BodyType type) {
  return type == BodyType::json ||
         (type != BodyType::javascript && opens_as_json_object(body.padded_view()));
}

void intern(Program& program, Buffer& body, BodyType type, std::string_view file,
            const KindClues& clues) {
  const std::string_view text = body.padded_view();
  refuse_other_encodings(text);
  if (is_request(body, type)) {
    Scanner scanner(text);
    read_request(scanner, program);
    program.set_kind(stated_kind(program.file(), {clues.asked}).kind);
  } else if (type == BodyType::form && text.empty()) {
    throw Error(400, "empty-body", "the body is empty")
        .hint("curl sends nothing when the file after `@` does not exist or is empty.");
  } else if (type == BodyType::form && text.find_first_of("\r\n") == std::string_view::npos) {
    throw Error(400, "line-ends-lost",
                "this source came as a form and has no line ends; `curl -d @FILE` removes them, "
                "which changes the program")
        .hint(
            "Use `curl --data-binary @FILE`. For a one-line program, also add\n"
            "-H 'Content-Type: text/javascript'.");
  } else {
    program.set_file(file.empty() ? "input.js" : file);
    program.set_source(text);
    parse_as(program, stated_kind(program.file(), clues));
  }
  program.seal();
}

}  // namespace hopstage
