#include "stages/cover/coverage_table.hpp"

#include <algorithm>

#include "schema/base/buffer.hpp"
#include "schema/base/line_index.hpp"
#include "schema/template/template.hpp"

namespace hopstage::cover {
namespace {

class Rows {
 public:
  explicit Rows(Program& program) : lines_(program.source() ? &program.lines() : nullptr) {}

  void add(std::string_view word) {
    text_.append(word);
    text_.append(',');
  }
  void add(std::uint32_t number) {
    text_.append_integer(number);
    text_.append(',');
  }
  void add(Span span) {
    for (const std::uint32_t offset : {span.begin, span.end}) {
      const auto point = lines_ != nullptr ? lines_->point(offset) : LineIndex::Point{};
      add(lines_ != nullptr ? point.line + 1 : 0);
      add(lines_ != nullptr ? point.column : offset);
    }
  }
  void add(const Site& site) {
    add(site.counter);
    add(site.span);
  }
  void end_row() { text_.data()[text_.size() - 1] = ';'; }
  std::string_view text() const { return text_.view(); }

 private:
  const LineIndex* lines_;
  Buffer text_;
};

// As Istanbul numbers them: by where they start, the outer one first.
std::uint64_t order_of(Span span) { return std::uint64_t{span.begin} << 32U | ~span.end; }

}  // namespace

Node table_literal(Program& program, CoverageTable table) {
  std::ranges::stable_sort(table.statements, {},
                           [](const Site& site) { return order_of(site.span); });
  std::ranges::stable_sort(table.functions, {},
                           [](const FunctionSite& site) { return site.declaration.begin; });
  std::ranges::stable_sort(table.branchings, {},
                           [](const Branching& site) { return order_of(site.span); });

  Rows statements(program);
  for (const Site& site : table.statements) {
    statements.add(site);
    statements.end_row();
  }
  Rows functions(program);
  for (const FunctionSite& site : table.functions) {
    functions.add(site.name.find_first_of(",;") == std::string_view::npos ? site.name : "");
    functions.add(site.body.counter);
    functions.add(site.declaration);
    functions.add(site.body.span);
    functions.end_row();
  }
  Rows branches(program);
  for (const Branching& branching : table.branchings) {
    branches.add(branching.type);
    branches.add(branching.span);
    for (const Site& site : branching.branches) branches.add(site);
    branches.end_row();
  }

  static const Template kTable(
      "{ path: $0, size: $1, lines: $2, statements: $3, functions: $4, branches: $5 }");
  const Value path = program.root().get(Field::path);
  return Snippet(kTable, program, Placement::top_level)
      .expression(program.position(0), {path.is(Kind::string) ? program.text(path) : program.file(),
                                        table.counter_count, program.source().has_value(),
                                        statements.text(), functions.text(), branches.text()});
}

}  // namespace hopstage::cover
