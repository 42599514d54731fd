#include "schema/wire/text/tagged_value.hpp"

#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>
#include <charconv>

#include "schema/base/text.hpp"
#include "schema/wire/text/spelling.hpp"

namespace hopstage::wire {

Value TaggedReader::read_other(std::size_t depth) {
  const char first = in_.peek();
  if (first == '{') return read_object();
  if (first != '[') return in_.scalar(program_);
  in_.check_list_nesting(depth + 1);
  const std::size_t first_item = held_.size();
  in_.items([&] { held_.push_back(read(depth + 1)); });
  const Value list = program_.list({held_.begin() + first_item, held_.end()});
  held_.truncate(first_item);
  return list;
}

Value TaggedReader::read_object() {
  const char* const start = in_.next;
  Value value;
  Value file;
  in_.members([&](std::string_view tag) {
    if (tag == "file") {
      file = program_.symbol(text());
    } else if (value == Value()) {
      value = read_tag(tag);
    } else {
      in_.fail("a value has two tags");
    }
  });
  if (value == Value() || (file != Value() && !value.is(Kind::position))) {
    in_.next = start;
    in_.fail_expecting(R"(a tagged value such as {"node": 1} or {"sym": "x"})");
  }
  if (file == Value()) return value;
  return program_.position(program_.text(file), program_.position_of(value).offset);
}

Value TaggedReader::read_tag(std::string_view tag) {
  const auto within = [&](std::int64_t lowest, std::int64_t highest) {
    const std::int64_t number = in_.integer();
    if (number < lowest || number > highest) in_.fail(fmt::format("{} is out of range", number));
    return number;
  };
  if (tag == "u32") return program_.tagged(Kind::u32, within(0, UINT32_MAX));
  if (tag == "node") return node(within(0, mapping_ ? INT64_MAX : Value::kPayloadLimit - 1));
  if (tag == "sym") return program_.symbol(text());
  if (tag == "at") return program_.position(in_.integer());
  if (tag == "i32") return program_.tagged(Kind::i32, within(INT32_MIN, INT32_MAX));
  if (tag == "opaque") return program_.tagged(Kind::opaque, within(0, INT64_MAX));
  if (tag == "float") return program_.real(in_.real(in_.string()));
  if (tag == "bytes") return program_.string(read_hex());
  if (tag == "unspecified") {
    in_.skip_value();
    return Value::unspecified();
  }
  if (tag != "big" && tag != "int") in_.fail(fmt::format("{} is not a tag", quoted_excerpt(tag)));
  const bool big = tag == "big";
  const std::string_view digits = in_.string();
  std::int64_t number = 0;
  if (!is_whole_number(digits) ||
      (!big && std::from_chars(digits.begin(), digits.end(), number).ec != std::errc())) {
    in_.fail(fmt::format("{} is not an integer that fits", quoted_excerpt(digits)));
  }
  return big ? program_.big(digits) : program_.integer(number);
}

std::string_view TaggedReader::read_hex() {
  const std::string_view hex = in_.string();
  bytes_.clear();
  try {
    boost::algorithm::unhex(hex.begin(), hex.end(), std::back_inserter(bytes_));
  } catch (const boost::algorithm::hex_decode_error&) {
    in_.fail("`bytes` needs pairs of hex digits");
  }
  return bytes_;
}

std::string_view TaggedReader::text() {
  if (!in_.skip('{')) return in_.string();
  if (in_.string() != "bytes") in_.fail(R"(expected a string, or {"bytes": HEX})");
  in_.expect(':');
  const std::string_view bytes = read_hex();
  in_.expect('}');
  return bytes;
}

void append_text(Buffer& out, std::string_view text, Audience audience) {
  if (audience == Audience::bridge || is_valid_utf8(text)) return append_quoted(out, text);
  out.append(R"({"bytes":")");
  out.commit_to(
      boost::algorithm::hex_lower(text.begin(), text.end(), out.prepare(2 * text.size())));
  out.append(R"("})");
}

// Recurses as far as lists nest, which the readers limit.
void append_tagged(Buffer& out, const Program& program, Value value, Audience audience,
                   std::span<const NodeId> numbers) {
  constexpr std::int64_t kLargestExact = (std::int64_t{1} << 53) - 1;
  const auto tagged_number = [&](std::string_view opening, std::int64_t number) {
    out.append(opening);
    out.append_integer(number);
    out.append('}');
  };
  switch (value.kind()) {
    case Kind::unset:
    case Kind::unspecified:
      return out.append(audience == Audience::bridge ? R"({"unspecified":true})" : "null");
    case Kind::boolean:
      return out.append(value.is_true() ? "true" : "false");
    case Kind::node:
      return tagged_number(R"({"node":)",
                           numbers.empty() ? value.payload() : numbers[value.payload()]);
    case Kind::list:
      out.append('[');
      for (const Value item : program.item_span(value)) {
        if (out.view().back() != '[') out.append(',');
        append_tagged(out, program, item, audience, numbers);
      }
      return out.append(']');
    case Kind::symbol:
      out.append(R"({"sym":)");
      append_text(out, program.text(value), audience);
      return out.append('}');
    case Kind::string:
      return append_text(out, program.text(value), audience);
    case Kind::real:
      return out.append(fmt::format(R"({{"float":"{}"}})", spell_real(program.number_of(value))));
    case Kind::big:
      return out.append(fmt::format(R"({{"big":"{}"}})", program.text(value)));
    case Kind::u32:
      return tagged_number(R"({"u32":)", program.integer_of(value));
    case Kind::i32:
      return tagged_number(R"({"i32":)", program.integer_of(value));
    case Kind::opaque:
      return tagged_number(R"({"opaque":)", program.integer_of(value));
    case Kind::integer: {
      const std::int64_t number = program.integer_of(value);
      if (audience == Audience::bridge || (number >= -kLargestExact && number <= kLargestExact)) {
        return out.append_integer(number);
      }
      return out.append(fmt::format(R"({{"int":"{}"}})", number));
    }
    case Kind::position: {
      const Position position = program.position_of(value);
      out.append(R"({"at":)");
      out.append_integer(position.offset);
      if (!position.in_main_file) {
        out.append(R"(,"file":)");
        append_text(out, position.file, audience);
      }
      return out.append('}');
    }
  }
}

}  // namespace hopstage::wire
