// The JSON is read as events, since building its many small objects would take most of a report's
// time. By depth, its keys are:
//
//   1      2             3      4           5       6       7
//   path   statementMap  index  start       line
//          fnMap         index  decl, loc   start   line
//          branchMap     index  locations   (item)  start   line
//          s, f, b       index

#include "stages/cover/report/counts_file.hpp"

#include <fmt/core.h>

#include <istream>
#include <nlohmann/json.hpp>

#include "schema/base/files.hpp"
#include "schema/base/text.hpp"

namespace hopstage::cover {
namespace {

// Tells how far the parser has read.
class TextStream : public std::streambuf {
 public:
  explicit TextStream(Buffer& text) { setg(text.data(), text.data(), text.data() + text.size()); }
  const char* position() const { return gptr(); }
};

class CountsReader final : public nlohmann::json::json_sax_t {
 public:
  explicit CountsReader(const std::filesystem::path& file)
      : file_(file), text_(read_file(file)), stream_(text_) {}

  std::vector<SavedModule> read() && {
    std::istream input(&stream_);
    nlohmann::json::sax_parse(input, this);
    return std::move(modules_);
  }

  bool start_object(std::size_t /*size*/) override {
    if (depth_ == 2 && section_ == Section::source_map) map_start_ = stream_.position() - 1;
    if (depth_ == 5 && branches_ != nullptr) {
      range_ = &branches_->emplace_back().range;
      position_ = nullptr;
      number_ = nullptr;
    }
    ++depth_;
    return true;
  }

  bool end_object() override {
    --depth_;
    if (depth_ == 2 && section_ == Section::source_map) {
      modules_.back().source_map.assign(map_start_, stream_.position());
    }
    if (depth_ == 1) finish_module();
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    if (depth_ < 2) refuse_shape();
    ++depth_;
    return true;
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool key(std::string& name) override {
    number_ = nullptr;
    word_ = nullptr;
    if (depth_ <= 4) branches_ = nullptr;
    if (depth_ <= 3) {
      function_ = nullptr;
      branching_ = nullptr;
      range_ = nullptr;
      position_ = nullptr;
    }
    if (depth_ == 1) {
      modules_.push_back({name});
      section_ = Section::other;
    } else if (depth_ == 2) {
      section_ = section_named(name);
    } else if (depth_ == 3) {
      start_row();
    } else {
      point_at_member(name);
    }
    return true;
  }

  bool number_unsigned(std::uint64_t value) override {
    if (depth_ < 2) refuse_shape();
    if (number_ != nullptr) *number_ = std::min<std::uint64_t>(value, UINT32_MAX);
    if (is_in_counts()) counts_[static_cast<std::size_t>(section_)].push_back(value);
    return true;
  }

  bool string(std::string& value) override {
    if (word_ != nullptr) *word_ = value;
    return other_value();
  }

  bool null() override {
    if (number_ != nullptr && number_ == &position_->column) *number_ = Position::kLineEnd;
    return other_value();
  }

  bool boolean(bool /*value*/) override { return other_value(); }
  bool number_integer(std::int64_t /*value*/) override { return other_value(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return other_value();
  }
  bool binary(binary_t& /*value*/) override { return other_value(); }

  bool parse_error(std::size_t offset, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    refuse(fmt::format("its JSON breaks off at byte {}", offset));
  }

 private:
  // The first three index counts_.
  enum class Section : std::uint8_t {
    s,
    f,
    b,
    statements,
    functions,
    branchings,
    source_map,
    other
  };

  static Section section_named(std::string_view name) {
    constexpr std::array<std::string_view, 7> kNames = {
        "s", "f", "b", "statementMap", "fnMap", "branchMap", "inputSourceMap"};
    return static_cast<Section>(std::ranges::find(kNames, name) - kNames.begin());
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(422, "bad-counts",
                fmt::format("{} holds no coverage: {}", printable(file_.string()), cause))
        .hint("Remove it, and run the covered program again.");
  }
  [[noreturn]] void refuse_shape() const { refuse("it is not in Istanbul's format"); }

  bool is_in_counts() const { return section_ <= Section::b; }

  bool other_value() const {
    if (depth_ < 2 || is_in_counts()) refuse_shape();
    return true;
  }

  void start_row() {
    FileCoverage& file = modules_.back().coverage;
    if (section_ == Section::statements) range_ = &file.statements.emplace_back().range;
    if (section_ == Section::functions) function_ = &file.functions.emplace_back();
    if (section_ == Section::branchings) branching_ = &file.branchings.emplace_back();
  }

  void point_at_member(std::string_view name) {
    if (depth_ == 4 && (function_ != nullptr || branching_ != nullptr)) {
      range_ = nullptr;
      position_ = nullptr;
      if (function_ != nullptr) {
        if (name == "name") word_ = &function_->name;
        if (name == "decl") range_ = &function_->declaration;
        if (name == "loc") range_ = &function_->body;
      } else {
        if (name == "type") word_ = &branching_->type;
        if (name == "loc") range_ = &branching_->range;
        if (name == "locations") branches_ = &branching_->branches;
      }
    } else if (range_ != nullptr) {
      if (name == "start") position_ = &range_->start;
      if (name == "end") position_ = &range_->end;
      if (name == "line" && position_ != nullptr) number_ = &position_->line;
      if (name == "column" && position_ != nullptr) number_ = &position_->column;
    }
  }

  // Counts come in the order of their rows.
  void finish_module() {
    FileCoverage& file = modules_.back().coverage;
    std::array<std::size_t, 3> used{};
    const auto next = [&](Section section) {
      const auto index = static_cast<std::size_t>(section);
      if (used[index] == counts_[index].size()) refuse_shape();
      return counts_[index][used[index]++];
    };
    for (CountedRange& statement : file.statements) statement.count = next(Section::s);
    for (CountedFunction& function : file.functions) function.count = next(Section::f);
    for (CountedBranching& branching : file.branchings) {
      for (CountedRange& branch : branching.branches) branch.count = next(Section::b);
    }
    for (std::size_t index = 0; index < used.size(); ++index) {
      if (used[index] != counts_[index].size()) refuse_shape();
      counts_[index].clear();
    }
    section_ = Section::other;
  }

  const std::filesystem::path& file_;
  Buffer text_;
  TextStream stream_;
  std::vector<SavedModule> modules_;
  std::array<std::vector<Count>, 3> counts_;
  std::size_t depth_ = 0;
  Section section_ = Section::other;
  const char* map_start_ = nullptr;
  // Where the values that follow belong; null for nowhere.
  CountedFunction* function_ = nullptr;
  CountedBranching* branching_ = nullptr;
  std::vector<CountedRange>* branches_ = nullptr;
  Range* range_ = nullptr;
  Position* position_ = nullptr;
  std::uint32_t* number_ = nullptr;
  std::string* word_ = nullptr;
};

}  // namespace

std::vector<SavedModule> read_counts_file(const std::filesystem::path& file) {
  return CountsReader(file).read();
}

}  // namespace hopstage::cover
