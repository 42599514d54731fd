// The reader of the JSON form.
// Seeds: tests/fuzz/json_form

#include "tests/fuzz/request.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return hopstage::fuzz::try_request({reinterpret_cast<const char*>(data), size});
}
