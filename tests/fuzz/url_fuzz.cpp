// The reader of the URL dialect.
// Seeds: tests/fixtures/hopc/captures/3.3/url-syntax tests/fixtures/hopc/captures/3.7/url-syntax

#include "tests/fuzz/request.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return hopstage::fuzz::try_request({reinterpret_cast<const char*>(data), size});
}
