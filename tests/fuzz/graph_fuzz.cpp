// The reader of the graph dialect. `@` stands for the class table, which would soak up mutations.
// Seeds: tests/fuzz/graph

#include "tests/fuzz/request.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string request(reinterpret_cast<const char*>(data), size);
  if (const std::size_t table = request.rfind(":@"); table != std::string::npos) {
    request.replace(table + 1, 1, hopstage::ClassTable::text_of(hopstage::Release::hopc_3_7));
  }
  return hopstage::fuzz::try_request(request);
}
