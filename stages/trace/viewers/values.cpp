#include "stages/trace/viewers/values.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <functional>
#include <vector>

#include "schema/base/text.hpp"

namespace hopstage::trace {
namespace {

using Type = Datum::Type;

constexpr std::size_t kDeepest = 64;
constexpr std::size_t kMostCompared = 1000;

std::string show_number(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const bool is_whole = number == std::trunc(number) && std::abs(number) < 1e21;
  return is_whole ? fmt::format("{:.0f}", number) : fmt::format("{}", number);
}

std::string_view show_constant(Code code) {
  constexpr std::array<std::string_view, kFirstThing> kNames = {
      "undefined", "null", "false", "true", "<empty>", "<getter>", "_", "length"};
  return kNames[code >> 2U];
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '$';
  });
}

// Writes one value down to a depth, and gives up on members once it is past the width.
class Writer {
 public:
  Writer(const TraceFile& trace, Seen root, std::size_t width, std::size_t depth)
      : trace_(trace), root_(root), width_(width), depth_(depth) {
    write(root.code);
  }

  bool fits() const { return fits_ && text_.size() <= width_; }
  std::string take() { return std::move(text_); }

 private:
  // The recursion is as deep as `path_`, which `depth_` bounds.
  void write(Code code) {
    const Datum datum = trace_.datum(code);
    switch (datum.type) {
      case Type::constant:
        text_ += show_constant(code);
        break;
      case Type::number:
        text_ += show_number(datum.number);
        break;
      case Type::string:
        text_ += show_text(datum.text, path_.empty() ? width_ : width_ / 2);
        break;
      case Type::bigint:
        text_ += printable(datum.text.kept) + (datum.text.cut ? "…n" : "n");
        break;
      case Type::symbol:
        text_ += printable(datum.text.kept);
        break;
      case Type::function:
        text_ += datum.text.kept.empty() ? "<function>" : "<" + printable(datum.text.kept) + ">";
        break;
      case Type::object:
        write_object(code);
    }
  }

  void write_object(Code code) {
    if (std::ranges::find(path_, code) != path_.end()) {
      text_ += "<cycle>";
      return;
    }
    const auto contents = contents_of(trace_, {code, root_.moment, root_.thrown});
    if (!contents) {
      text_ += fmt::format("#{}", code >> 2U);
      return;
    }
    const std::string name = printable(key_text(trace_, contents->class_name));
    if (contents->shape == Shape::opaque) {
      text_ += fmt::format("{}#{}", name, code >> 2U);
    } else if (contents->shape >= Shape::error) {
      write_inner(name, *contents);
    } else if (!name.empty()) {
      text_ += name + " ";
    }
    if (contents->shape == Shape::opaque) return;
    if (contents->shape >= Shape::error && contents->members.empty()) return;
    if (contents->shape == Shape::error) text_ += ' ';
    path_.push_back(code);
    write_members(*contents);
    path_.pop_back();
  }

  void write_inner(const std::string& name, const Contents& contents) {
    const Datum inner = trace_.datum(contents.inner);
    if (contents.shape == Shape::regexp) {
      text_ += "/" + printable(inner.text.kept) + "/";
    } else if (contents.shape == Shape::error) {
      text_ += name + "(" + show_text(inner.text, width_) + ")";
    } else if (inner.number >= 0 && inner.number < 9e12) {
      const auto milliseconds = static_cast<std::int64_t>(inner.number);
      text_ += fmt::format("{}({:%FT%T}.{:03}Z)", name, fmt::gmtime(milliseconds / 1000),
                           milliseconds % 1000);
    } else {
      text_ += name + "(" + show_number(inner.number) + ")";
    }
  }

  void write_members(const Contents& contents) {
    const bool is_array = contents.shape == Shape::array;
    text_ += is_array ? '[' : '{';
    std::size_t shown = 0;
    for (const Contents::Member& member : contents.members) {
      fits_ = fits_ && text_.size() <= width_;
      if (!fits_ || path_.size() > depth_) break;
      if (shown++ > 0) text_ += ", ";
      if (contents.shape == Shape::map) {
        write(member.key);
        text_ += " => ";
      } else if (!is_array && contents.shape != Shape::set) {
        const std::string key = key_text(trace_, member.key);
        text_ += (is_identifier(key) ? key : show_text({.kept = key}, width_)) + ": ";
      }
      write(member.value);
    }
    if (shown < contents.members.size() || contents.cut) {
      text_ += shown > 0 ? ", …" : "…";
      if (is_array && shown > 0) text_ += fmt::format(" {} more", contents.length - shown);
    }
    text_ += is_array ? ']' : '}';
  }

  const TraceFile& trace_;
  Seen root_;
  std::size_t width_;
  std::size_t depth_;
  std::vector<Code> path_;
  std::string text_;
  bool fits_ = true;
};

bool differ(const TraceFile& trace, const Contents& a, const Contents& b) {
  if (a.length != b.length || !trace.same_value(a.inner, b.inner)) return true;
  // A dictionary that was cut shows different members at different times.
  if (a.cut && b.cut && a.shape == Shape::plain) return false;
  if (a.members.size() != b.members.size()) return true;
  for (std::size_t index = 0; index < a.members.size(); ++index) {
    const Contents::Member* other = &b.members[index];
    if (a.shape == Shape::plain && !trace.same_value(a.members[index].key, other->key)) {
      other = find_member(trace, b, key_text(trace, a.members[index].key));
    }
    if (other == nullptr || !trace.same_value(a.members[index].value, other->value)) return true;
  }
  return false;
}

}  // namespace

std::optional<Contents> contents_of(const TraceFile& trace, Seen value) {
  if (!value.thrown && !trace.tables().shows_objects) return std::nullopt;
  return contents_at(trace, value.code, value.moment);
}

std::string show(const TraceFile& trace, Seen value, std::size_t width) {
  for (const std::size_t depth : {kDeepest, std::size_t{4}, std::size_t{3}, std::size_t{2}}) {
    Writer writer(trace, value, width, depth);
    if (writer.fits()) return writer.take();
  }
  return Writer(trace, value, width, 1).take();
}

std::string show_text(const Text& text, std::size_t width) {
  std::string shown = "\"";
  std::size_t index = 0;
  while (index < text.kept.size() && shown.size() <= width) {
    const char32_t point = next_code_point(text.kept, index);
    if (point == '"' || point == '\\') {
      shown += {'\\', static_cast<char>(point)};
    } else if (point == '\n' || point == '\t' || point == '\r') {
      shown += point == '\n' ? "\\n" : point == '\t' ? "\\t" : "\\r";
    } else if (point < 0x20 || (point >= 0x7F && point < 0xA0) || is_surrogate(point)) {
      shown += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(point));
    } else {
      append_code_point(shown, point);
    }
  }
  return shown + (text.cut || index < text.kept.size() ? "\"…" : "\"");
}

bool has_changed(const TraceFile& trace, Code object, Offset before, Offset after) {
  std::vector<Code> queue = {object};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const auto earlier = contents_of(trace, {queue[next], before});
    const auto later = contents_of(trace, {queue[next], after});
    if (!earlier || !later) continue;
    if (differ(trace, *earlier, *later)) return true;
    for (const Contents::Member& member : earlier->members) {
      if (queue.size() < kMostCompared && trace.is_object(member.value) &&
          std::ranges::find(queue, member.value) == queue.end()) {
        queue.push_back(member.value);
      }
    }
  }
  return false;
}

void Fingerprint::add(std::string_view text) { add(std::hash<std::string_view>()(text)); }

void Fingerprint::add_scalar(Code code, const Datum& datum) {
  if (datum.type == Type::number) {
    // A literal must hash as the same number does when it is computed.
    const bool is_small = !std::signbit(datum.number) && datum.number < 1U << 29U &&
                          datum.number == std::trunc(datum.number);
    return add(is_small ? static_cast<std::uint64_t>(datum.number) << 1U
                        : ~std::bit_cast<std::uint64_t>(datum.number) << 1U | 1U);
  }
  add(static_cast<std::uint64_t>(datum.type) << 32U);
  const bool has_identity = datum.type == Type::function || datum.type == Type::symbol;
  if (datum.type == Type::constant || (exact_ && has_identity)) add(std::uint64_t{code});
  if (datum.type != Type::constant) add(datum.text.kept);
  if (datum.text.cut) add(std::uint64_t{datum.text.length});
  complete_ = complete_ && !datum.text.cut && code != kUnknown && code != kAccessor;
}

void Fingerprint::add_other(Seen value) {
  // Breadth first, so that the limit falls on what is furthest away.
  boost::container::small_vector<Code, 16> objects;
  const auto visit = [&](Code code) {
    if ((code & 1U) == 0) return add(std::uint64_t{code});
    if (!trace_->is_object(code)) return add_scalar(code, trace_->datum(code));
    const auto earlier = std::ranges::find(objects, code);
    add(std::uint64_t{1} << 40U | static_cast<std::uint64_t>(earlier - objects.begin()));
    if (earlier == objects.end()) objects.push_back(code);
  };
  visit(value.code);
  std::size_t spent = 0;
  for (std::size_t next = 0; next < objects.size(); ++next) {
    const auto contents = spent++ < kMostCompared
                              ? contents_of(*trace_, {objects[next], value.moment, value.thrown})
                              : std::nullopt;
    if (!contents || contents->shape == Shape::opaque) {
      complete_ = false;
      if (spent > kMostCompared) return;
      add(std::uint64_t{objects[next]});
      continue;
    }
    complete_ = complete_ && !contents->cut;
    add(contents->length << 8U | static_cast<std::uint64_t>(contents->shape));
    visit(contents->class_name);
    visit(contents->inner);
    for (const Contents::Member& member : contents->members) {
      if (contents->shape != Shape::set) visit(member.key);
      visit(member.value);
    }
    spent += contents->members.size();
  }
}

}  // namespace hopstage::trace
