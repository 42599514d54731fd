#include "schema/wire/graph/graph_reader.hpp"

#include <fmt/core.h>

#include "schema/wire/text/tagged_value.hpp"

namespace hopstage::wire {
namespace {

// The classes come after the rows, so each is first known by the first row that names it.
struct FirstRow {
  std::size_t offset = 0;
  std::size_t slot_count = 0;
};

class GraphReader {
 public:
  GraphReader(Scanner& scanner, Program& program)
      : in_(scanner), program_(program), values_(scanner, program) {}

  void read() {
    std::shared_ptr<const ClassTable> table;
    in_.members([&](std::string_view key) {
      if (key == "nodes") {
        read_rows();
      } else if (key == "classes") {
        table = read_class_table(in_);
      } else if (key == "file") {
        program_.set_file(in_.string());
      } else if (key == "version") {
        check_version();
      } else {
        in_.skip_value();
      }
    });
    if (!table) in_.fail("`graph` has no `classes`");
    if (program_.node_count() == 0) in_.fail("`graph` has no `nodes`");
    check_rows(*table);
    program_.set_classes(std::move(table));
    if (!program_.root().is(Class::J2SProgram)) {
      fail_at(first_rows_[program_.class_index(0)].offset, "row 0 is not a J2SProgram");
    }
  }

 private:
  void check_version() {
    if (const std::int64_t version = in_.integer(); version != 1) {
      throw Error(400, "unknown-version",
                  fmt::format("this server reads version 1 of the graph dialect, not {}", version))
          .at_byte(in_.offset())
          .hint("Download the bridge again from this server.");
    }
  }

  void read_rows() {
    constexpr std::size_t kBytesPerNode = 50;
    constexpr std::size_t kBytesPerSlot = 7;
    if (program_.node_count() != 0) in_.fail("`graph` has two `nodes`");
    program_.reserve(in_.rest().size() / kBytesPerNode, in_.rest().size() / kBytesPerSlot);
    in_.items([&] { read_row(); });
  }

  void read_row() {
    in_.expect('[');
    const std::size_t offset = in_.offset() - 1;
    std::uint32_t index = 0;
    in_.peek();
    if (!skip_short_number(in_.next, index) || index >= ClassTable::kMostClasses) {
      in_.fail_expecting("the number of a class");
    }
    std::size_t count = 0;
    while (in_.skip(',')) {
      if (count == ClassInfo::kMostFields) in_.fail("a row has too many values");
      row_[count++] = values_.read();
    }
    if (!in_.skip(']')) in_.fail_expecting("`,` or `]`");
    put_padded(reinterpret_cast<char*>(program_.slots(program_.add_row(index, count))),
               reinterpret_cast<const char*>(row_.data()), count * sizeof(Value));

    if (index >= first_rows_.size()) first_rows_.resize(index + 1);
    FirstRow& first = first_rows_[index];
    if (first.offset == 0) first = {offset, count};
    if (first.slot_count != count) {
      fail_at(offset,
              fmt::format("this row has {} values, and the one of its class at byte {} has {}",
                          count, first.offset, first.slot_count));
    }
  }

  void check_rows(const ClassTable& table) {
    for (std::size_t index = 0; index < first_rows_.size(); ++index) {
      const auto [offset, count] = first_rows_[index];
      if (offset == 0) continue;
      if (index >= table.classes().size())
        fail_at(offset, fmt::format("there is no class {}", index));
      const ClassInfo& info = table.classes()[index];
      if (info.fields.size() != count) {
        fail_at(offset, fmt::format("this row has {} values, and a {} has {} fields", count,
                                    info.name, info.fields.size()));
      }
    }
    if (values_.nodes_needed() > program_.node_count()) {
      fail_at(values_.highest_node_offset(),
              fmt::format("there is no row {}: the graph has {}", values_.nodes_needed() - 1,
                          program_.node_count()));
    }
  }

  [[noreturn]] void fail_at(std::size_t offset, std::string message) {
    in_.next = in_.text().data() + offset;
    in_.fail(std::move(message));
  }

  Scanner& in_;
  Program& program_;
  TaggedReader values_;
  std::array<Value, ClassInfo::kMostFields> row_;
  std::vector<FirstRow> first_rows_;  // by class
};

}  // namespace

std::shared_ptr<const ClassTable> read_class_table(Scanner& scanner) {
  scanner.peek();
  // A small request is mostly its table, and that is nearly always one that we have.
  for (const Release release : {Release::hopc_3_7, Release::hopc_3_3}) {
    if (!scanner.rest().starts_with(ClassTable::text_of(release))) continue;
    scanner.next += ClassTable::text_of(release).size();
    return ClassTable::of(release);
  }
  const std::size_t start = scanner.offset();
  scanner.skip_value();
  try {
    return ClassTable::parse(scanner.text().substr(start, scanner.offset() - start));
  } catch (Error& error) {
    error.request_offset = start;
    throw;
  }
}

void read_graph(Scanner& scanner, Program& program) {
  program.set_dialect(Dialect::graph);
  GraphReader(scanner, program).read();
}

}  // namespace hopstage::wire
