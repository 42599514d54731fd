#include "stages/trace/viewers/values.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "schema/base/text.hpp"
#include "schema/source/characters.hpp"
#include "stages/trace/reader/promises.hpp"

namespace hopstage::trace {
namespace {

using Type = Datum::Type;

constexpr std::size_t kDeepest = 64;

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
    return parse::kAsciiNamePart[letter];
  });
}

std::string_view name_of(Settlement::How how) {
  constexpr std::array<std::string_view, 3> kNames = {"pending", "fulfilled", "rejected"};
  return kNames[static_cast<std::size_t>(how)];
}

std::string show_key(const TraceFile& trace, Code key, std::size_t width) {
  const std::string text = key_text(trace, key);
  const Datum datum = trace.datum(key);
  if (datum.type == Type::name && text.starts_with('#')) return printable(text);
  // As Node shows a symbol, and a property that is not enumerable.
  if (datum.type == Type::name || datum.type == Type::symbol)
    return "[" + printable(datum.text.kept) + "]";
  return is_identifier(text) ? text : show_text({.kept = text}, width);
}

// The members that a Writer keeps, where an object has any of them.
enum class Keep : std::uint8_t { all, used_below, used, changed };

struct Attempt {
  Keep keep;
  std::size_t depth;
};

// Writes one value down to a depth, and gives up on members once it is past the width.
class Writer {
 public:
  Writer(const TraceFile& trace, Seen root, std::size_t width, const Emphasis& emphasis,
         Attempt attempt)
      : trace_(trace), width_(width), emphasis_(emphasis), attempt_(attempt) {
    write(root);
  }

  bool fits() const { return fits_ && text_.size() <= width_; }
  // Whether the emphasis made it leave anything out.
  bool chose() const { return chose_; }
  // Whether it ran out of room before the last member of the value itself.
  bool dropped_at_top() const { return dropped_at_top_; }
  std::string take() { return std::move(text_); }

 private:
  using Members = std::vector<Contents::Member>;

  // The recursion is as deep as `path_`, which the attempt's depth bounds.
  void write(Seen value) {
    const Datum datum = trace_.datum(value.code);
    switch (datum.type) {
      case Type::constant:
        text_ += show_constant(value.code);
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
      case Type::name:
        text_ += printable(datum.text.kept);
        break;
      case Type::function:
        text_ += datum.text.kept.empty() ? "<function>" : "<" + printable(datum.text.kept) + ">";
        break;
      case Type::object:
        write_object(value);
    }
  }

  void write_object(Seen object) {
    if (std::ranges::find(path_, object.code) != path_.end()) {
      text_ += "<cycle>";
      return;
    }
    auto contents = contents_of(trace_, object);
    const std::string name = contents ? printable(key_text(trace_, contents->class_name)) : "";
    const bool is_promise = contents && contents->shape == Shape::promise;
    const auto settled = is_promise ? settlement_of(trace_, object.code) : std::nullopt;
    if (!contents || contents->shape == Shape::opaque || (is_promise && !settled)) {
      text_ += fmt::format("{}#{}", name, object.code >> 2U);
      return;
    }
    if (contents->has_inner()) {
      write_inner(name, *contents);
      if (contents->members.empty() && contents->others.empty()) return;
    } else {
      text_ += name;
    }
    if (!name.empty()) text_ += ' ';
    path_.push_back(object.code);
    settled ? write_settlement(*settled) : write_members(object, *contents);
    path_.pop_back();
  }

  // Takes away the member that it shows.
  void write_inner(const std::string& name, Contents& contents) {
    const Datum inner = trace_.datum(contents.inner);
    if (contents.shape == Shape::regexp) {
      text_ += "/" + printable(inner.text.kept) + "/";
      if (contents.members.empty()) return;
      text_ += printable(key_text(trace_, contents.members.front().value));
      contents.members.erase(contents.members.begin());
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

  void write_settlement(const Settlement& settled) {
    text_ += fmt::format("{{{}", name_of(settled.how));
    if (settled.how != Settlement::How::pending) {
      text_ += ": ";
      path_.size() > attempt_.depth ? void(text_ += "…") : write(settled.value);
    }
    text_ += '}';
  }

  bool is_kept(Seen object, Contents::Member member, Keep keep) const {
    if (keep == Keep::changed) {
      return member_has_changed(trace_, object.code, member, emphasis_.changed_since,
                                object.moment);
    }
    const auto is_used = [&](Contents::Member each) {
      const std::string key = key_text(trace_, each.key);
      return emphasis_.own.contains(key) ||
             (keep == Keep::used_below && emphasis_.below.contains(key));
    };
    if (key_text(trace_, member.key) != "__proto__") return is_used(member);
    const auto inherited = contents_of(trace_, {member.value, object.moment, object.thrown});
    return inherited &&
           (!inherited->others.empty() || std::ranges::any_of(inherited->members, is_used));
  }

  // The narrowest choice that leaves something.
  void choose(Seen object, Members& members) {
    for (Keep keep = attempt_.keep; keep != Keep::all;
         keep = static_cast<Keep>(static_cast<int>(keep) - 1)) {
      Members kept = members;
      std::erase_if(kept, [&](Contents::Member member) { return !is_kept(object, member, keep); });
      if (kept.empty()) continue;
      chose_ = chose_ || kept.size() < members.size();
      members = std::move(kept);
      return;
    }
  }

  void write_members(Seen object, const Contents& contents) {
    const bool is_array = contents.shape == Shape::array;
    const bool has_names = contents.shape == Shape::plain || contents.has_inner();
    Members members = contents.members;
    members.insert(members.end(), contents.others.begin(), contents.others.end());
    const std::size_t count = members.size();
    if (has_names && path_.size() <= attempt_.depth) choose(object, members);
    text_ += is_array ? '[' : '{';
    std::size_t shown = 0;
    for (const Contents::Member& member : members) {
      fits_ = fits_ && text_.size() <= width_;
      if (!fits_ || path_.size() > attempt_.depth) break;
      if (shown > 0) text_ += ", ";
      if (has_names || shown >= contents.members.size()) {
        text_ += show_key(trace_, member.key, width_) + ": ";
      } else if (contents.shape == Shape::map) {
        write({member.key, object.moment, object.thrown});
        text_ += " => ";
      }
      write({member.value, object.moment, object.thrown});
      ++shown;
    }
    if (path_.size() == 1) dropped_at_top_ = shown < members.size();
    if (shown < count || contents.cut) {
      text_ += shown > 0 ? ", …" : "…";
      if (is_array && shown > 0 && shown < contents.length) {
        text_ += fmt::format(" {} more", contents.length - shown);
      }
    }
    text_ += is_array ? ']' : '}';
  }

  const TraceFile& trace_;
  std::size_t width_;
  const Emphasis& emphasis_;
  Attempt attempt_;
  std::vector<Code> path_;
  std::string text_;
  bool fits_ = true;
  bool chose_ = false;
  bool dropped_at_top_ = false;
};

}  // namespace

std::string show(const TraceFile& trace, Seen value, std::size_t width, const Emphasis& emphasis) {
  const auto attempt = [&](Keep keep, std::size_t depth) {
    return Writer(trace, value, width, emphasis, {keep, depth});
  };
  if (Writer whole = attempt(Keep::all, kDeepest); whole.fits()) return whole.take();
  // The start of what matters says more than the outline of everything.
  const Keep narrowest = emphasis.changed_since != 0 ? Keep::changed : Keep::used;
  if (Writer chosen = attempt(narrowest, 4); chosen.chose()) {
    for (const Keep keep : {Keep::used_below, narrowest}) {
      if (keep == Keep::used_below && narrowest == Keep::changed) continue;
      if (Writer writer = attempt(keep, kDeepest); writer.fits()) return writer.take();
    }
    for (const std::size_t depth : {4, 3}) {
      if (Writer writer = attempt(narrowest, depth); writer.fits()) return writer.take();
    }
    // One long member must not push out the others that the call used.
    if (Writer outline = attempt(narrowest, 2); outline.fits() && chosen.dropped_at_top())
      return outline.take();
    return chosen.dropped_at_top() ? attempt(narrowest, 1).take() : chosen.take();
  }
  for (const std::size_t depth : {4, 3, 2}) {
    if (Writer writer = attempt(Keep::all, depth); writer.fits()) return writer.take();
  }
  return attempt(Keep::all, 1).take();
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

std::vector<Part> parts_of(const TraceFile& trace, Seen value) {
  constexpr std::size_t kLongestKey = 1000;
  const std::optional<Contents> contents = contents_of(trace, value);
  if (!contents) return {};
  std::vector<Part> parts;
  const auto add = [&](std::string name, std::string step, Code code) {
    parts.push_back({std::move(name), std::move(step), {code, value.moment, value.thrown}});
  };
  const auto add_named = [&](const Contents::Member& member) {
    const std::string key = show_key(trace, member.key, kLongestKey);
    const std::string text = key_text(trace, member.key);
    if (key.starts_with('[')) return add(key, is_identifier(text) ? "." + text : key, member.value);
    const bool is_dotted =
        !key.empty() && key[0] != '"' && std::isdigit(static_cast<unsigned char>(key[0])) == 0;
    add(key, is_dotted ? "." + key : "[" + key + "]", member.value);
  };
  if (contents->shape == Shape::error) add("message", ".message", contents->inner);
  for (std::size_t index = 0; index < contents->members.size(); ++index) {
    const Contents::Member& member = contents->members[index];
    const std::string place = fmt::format("[{}]", index);
    if (contents->shape == Shape::map) {
      add(fmt::format("key {}", index), place + ".key", member.key);
      add(fmt::format("value {}", index), place + ".value", member.value);
    } else if (contents->shape == Shape::array || contents->shape == Shape::set) {
      add(std::to_string(index), place, member.value);
    } else {
      add_named(member);
    }
  }
  std::ranges::for_each(contents->others, add_named);
  const auto settled =
      contents->shape == Shape::promise ? settlement_of(trace, value.code) : std::nullopt;
  if (settled && settled->how != Settlement::How::pending) {
    const std::string how(name_of(settled->how));
    parts.push_back({how, "." + how, settled->value});
  }
  return parts;
}

}  // namespace hopstage::trace
