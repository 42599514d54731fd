#include "tests/support/fixtures.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace hopstage::testing {

std::string tests_path(std::string_view path) { return HOPSTAGE_TESTS_DIR "/" + std::string(path); }

std::string read_fixture(std::string_view path) {
  const std::ifstream file(tests_path(path), std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + tests_path(path));
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<std::string> list_fixtures(std::string_view folder, std::string_view suffix) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(tests_path(folder))) {
    const std::string name = entry.path().filename();
    if (name.ends_with(suffix)) paths.push_back(std::string(folder) + "/" + name);
  }
  std::ranges::sort(paths);
  return paths;
}

std::unique_ptr<Program> intern_text(std::string_view body, std::string_view file) {
  auto program = std::make_unique<Program>();
  Buffer bytes(body);
  intern(*program, bytes, BodyType::unknown, file);
  return program;
}

std::string read_capture(std::string_view name) {
  return read_fixture("fixtures/hopc/captures/" + std::string(name) + ".request");
}

std::unique_ptr<Program> intern_capture(std::string_view name) {
  return intern_text(read_capture(name));
}

bool lacks_large_captures() {
  return !std::filesystem::exists(tests_path("../../shared/hopc/large"));
}

std::string read_large_capture(const std::string& name) {
  const std::string path = tests_path("../../shared/hopc/large/" + name + ".request.gz");
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  REQUIRE(file);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  for (int size = 0; (size = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    text.append(chunk.data(), size);
  }
  return text;
}

std::string run_pipeline(std::string_view pipeline, std::string_view body, std::string_view emit,
                         const StageTable& stages) {
  Buffer bytes(body);
  const Job job{.pipeline = pipeline, .emit = emit, .file = "test.js"};
  return std::string(compile(bytes, job, stages).body.view());
}

}  // namespace hopstage::testing
