#include "stages/cover/coverage_table.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/bytes.hpp"
#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
#include "schema/print/literals.hpp"

namespace hopstage::cover {
namespace {

// The text has holes, so it is not yet JSON that a library could write.
class TextWriter {
 public:
  TextWriter(Program& program, const CoverageTable& table)
      : table_(table), lines_(program.source() ? &program.lines() : nullptr) {}

  CoverageText write() && {
    constexpr std::size_t kPerCounter = 160;
    text_.maps.reserve(kPerCounter * table_.counter_count);
    section(R"(,"statementMap":{)", R"(,"s":{)", table_.statements);
    section(R"(,"fnMap":{)", R"(,"f":{)", table_.functions);
    section(R"(,"branchMap":{)", R"(,"b":{)", table_.branchings);
    text_.counts.append('}');
    return std::move(text_);
  }

 private:
  template <class Row>
  void section(std::string_view map, std::string_view counts, const std::vector<Row>& rows) {
    put(map);
    text_.counts.append(counts);
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
      for (Buffer* const text : {&text_.maps, &text_.counts}) {
        constexpr std::size_t kLongest = wire::kLongestNumber + 3;
        if (index != 0) text->append(',');
        text->commit_to(
            put_at(wire::put_number(put_at(text->prepare(kLongest), "\""), index), "\":"));
      }
      row(rows[index], index);
    }
    put("}");
    text_.counts.append('}');
  }

  void row(const Site& site, std::uint32_t /*index*/) {
    span(site.span);
    hole(text_.counts, site.counter);
  }

  void row(const FunctionSite& site, std::uint32_t index) {
    put(R"({"name":)");
    if (print::is_plain_name(site.name)) {
      put("\"");
      put(site.name);
      put("\"");
    } else if (site.name.empty() || site.name.find('#') != std::string_view::npos) {
      put(R"("(anonymous_)");
      text_.maps.append_integer(index);
      put(")\"");
    } else {
      put(nlohmann::json(valid_utf8(site.name)).dump());
    }
    put(R"(,"decl":)");
    span(site.declaration);
    extent(site.body.span);
    hole(text_.counts, site.body.counter);
  }

  void row(const Branching& branching, std::uint32_t /*index*/) {
    put(R"({"type":")");
    put(branching.type);
    put(R"(","locations":)");
    char separator = '[';
    for (const Site& site : table_.branches_of(branching)) {
      text_.maps.append(separator);
      text_.counts.append(separator);
      row(site, 0);
      separator = ',';
    }
    put("]");
    text_.counts.append(']');
    extent(branching.span);
  }

  // Ends a function's or a branching's object.
  void extent(Span whole) {
    put(R"(,"loc":)");
    span(whole);
    put(R"(,"line":)");
    if (lines_ != nullptr) {
      text_.maps.append_integer(lines_->point(whole.begin).line + 1);
    } else {
      hole(text_.maps, 2 * whole.begin);
    }
    put("}");
  }

  void span(Span span) {
    constexpr std::size_t kLongest = 128;
    char* end = text_.maps.prepare(kLongest);
    end = point(put_at(end, R"({"start":{"line":)"), span.begin);
    end = point(put_at(end, R"(},"end":{"line":)"), span.end);
    text_.maps.commit_to(put_at(end, "}}"));
  }

  char* point(char* end, std::uint32_t offset) const {
    const bool has_holes = lines_ == nullptr;
    const LineIndex::Point place = has_holes ? LineIndex::Point() : lines_->point(offset);
    end = has_holes ? hole_at(end, 2 * offset) : wire::put_number(end, place.line + 1);
    end = put_at(end, R"(,"column":)");
    return has_holes ? hole_at(end, 2 * offset + 1) : wire::put_number(end, place.column);
  }

  static char* put_at(char* end, std::string_view text) { return std::ranges::copy(text, end).out; }
  static char* hole_at(char* end, std::uint32_t key) {
    return put_at(wire::put_number(put_at(end, "#"), key), "#");
  }
  static void hole(Buffer& text, std::uint32_t key) {
    constexpr std::size_t kLongest = wire::kLongestNumber + 3;
    text.commit_to(hole_at(text.prepare(kLongest), key));
  }
  void put(std::string_view text) { text_.maps.append(text); }

  const CoverageTable& table_;
  const LineIndex* lines_;
  CoverageText text_;
};

// As Istanbul numbers them: by where they start, the outer one first.
std::uint64_t order_of(Span span) { return std::uint64_t{span.begin} << 32U | ~span.end; }

}  // namespace

void sort_rows(CoverageTable& table) {
  std::ranges::stable_sort(table.statements, {},
                           [](const Site& site) { return order_of(site.span); });
  std::ranges::stable_sort(table.functions, {},
                           [](const FunctionSite& site) { return site.declaration.begin; });
  std::ranges::stable_sort(table.branchings, {},
                           [](const Branching& site) { return order_of(site.span); });
}

CoverageText coverage_text(Program& program, const CoverageTable& table) {
  return TextWriter(program, table).write();
}

}  // namespace hopstage::cover
