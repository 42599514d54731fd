#include "stages/trace/reader/format.hpp"

#include <fmt/core.h>

#include <bit>
#include <boost/endian/conversion.hpp>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"

namespace hopstage::trace {

void refuse_damage(std::size_t offset, std::string_view found) {
  throw Error(422, "damaged-trace",
              fmt::format("the trace is damaged: {} at byte {}", found, offset))
      .hint("Run the traced program again. If you copied the file, copy it as binary.");
}

std::uint32_t RecordReader::long_number() {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 35; shift += 7) {
    if (done()) refuse("a record that runs past its chunk");
    const auto byte = static_cast<unsigned char>(file_[at_++]);
    number |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128 && number < 1U << 31U) return static_cast<std::uint32_t>(number);
    if (byte < 128) break;
  }
  refuse("a number that is too large");
}

std::string_view RecordReader::bytes(std::size_t count) {
  if (count > end_ - at_) refuse("a record that runs past its chunk");
  at_ += count;
  return {file_ + at_ - count, count};
}

double RecordReader::real() {
  const auto* first = reinterpret_cast<const unsigned char*>(bytes(8).data());
  return std::bit_cast<double>(boost::endian::load_little_u64(first));
}

Text RecordReader::text() {
  const std::uint32_t head = number();
  Text text{.cut = (head & 1U) != 0};
  text.length = text.cut ? number() : head >> 1U;
  for (std::uint32_t left = head >> 1U; left > 0; --left) {
    append_code_point(text.kept, number() & 0xFFFFU);
  }
  return text;
}

void RecordReader::skip_text() {
  const std::uint32_t head = number();
  if ((head & 1U) != 0) number();
  for (std::uint32_t left = head >> 1U; left > 0; --left) {
    if (number() > 0xFFFF) refuse("a character that is not a UTF-16 unit");
  }
}

}  // namespace hopstage::trace
