#include "stages/trace/viewers/fingerprint.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <functional>
#include <memory>
#include <mutex>

#include "stages/trace/reader/promises.hpp"

namespace hopstage::trace {

// One object's share of a fingerprint, without those that it leads to.
struct Digest {
  Offset edition = 0;
  Likeness likeness = Likeness::exact;
  Shape shape = Shape::opaque;
  std::uint64_t hash = 0;
  unsigned gaps = 0;
  std::size_t members = 0;
  std::vector<Code> objects;
};

// The latest ones. Most calls are given large objects that have not changed since the last call.
struct Digests {
  static constexpr std::size_t kSlots = 4093;

  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();
  mutable std::vector<Digest> slots{kSlots};
};

void Fingerprint::add(std::string_view text) { add(std::hash<std::string_view>()(text)); }

void Fingerprint::add_scalar(Code code, const Datum& datum) {
  using Type = Datum::Type;
  if (datum.type == Type::number) {
    // A literal must hash as the same number does when it is computed.
    const bool is_small = !std::signbit(datum.number) && datum.number < 1U << 29U &&
                          datum.number == std::trunc(datum.number);
    return add(is_small ? static_cast<std::uint64_t>(datum.number) << 1U
                        : ~std::bit_cast<std::uint64_t>(datum.number) << 1U | 1U);
  }
  add(static_cast<std::uint64_t>(datum.type) << 32U);
  const bool has_identity = datum.type == Type::function || datum.type == Type::symbol;
  if (datum.type == Type::constant || (likeness_ == Likeness::exact && has_identity)) {
    add(std::uint64_t{code});
  }
  if (datum.type != Type::constant) add(datum.text.kept);
  // Anonymous functions can share a name.
  if (likeness_ == Likeness::one_run) add(std::uint64_t{datum.definition});
  if (datum.text.cut) {
    add(std::uint64_t{datum.text.length});
    add(Gap::cut);
  }
  if (datum.type == Type::function && is_function_with_state(*trace_, code)) add(Gap::properties);
  if (code == kUnknown) add(Gap::unknown);
  if (code == kAccessor) add(Gap::getter);
}

void Fingerprint::add_unseen(Code object, Gap gap) {
  add(gap);
  if (likeness_ != Likeness::across_runs) add(std::uint64_t{object});
}

Digest Fingerprint::digest_of(Seen object) const {
  const std::optional<Contents> contents = contents_of(*trace_, object);
  if (!contents) return {};
  Digest digest{.likeness = likeness_, .shape = contents->shape};
  Fingerprint print(*trace_, likeness_);
  const auto visit = [&](Code code) {
    if (!trace_->is_object(code)) return print.add(Seen{code, object.moment});
    print.add(std::uint64_t{1} << 41U);
    digest.objects.push_back(code);
  };
  if (contents->cut) print.add(Gap::cut);
  print.add(contents->length << 8U | static_cast<std::uint64_t>(contents->shape));
  visit(contents->class_name);
  visit(contents->inner);
  for (const auto* members : {&contents->members, &contents->others}) {
    for (const Contents::Member& member : *members) {
      if (member.key != kUnknown) visit(member.key);
      visit(member.value);
    }
    digest.members += members->size();
  }
  digest.hash = print.hash_;
  digest.gaps = print.gaps_;
  return digest;
}

void Fingerprint::add_other(Seen value) {
  if (!trace_->is_object(value.code)) return add_scalar(value.code, trace_->datum(value.code));
  const Digests& digests = trace_->digests.get([] { return Digests(); });
  const std::lock_guard lock(*digests.mutex);
  // Breadth first, so that the limit falls on what is furthest away.
  boost::container::small_vector<Seen, 16> objects;
  const auto visit = [&](Code code, Offset moment) {
    const auto earlier = std::ranges::find(objects, code, &Seen::code);
    add(std::uint64_t{1} << 40U | static_cast<std::uint64_t>(earlier - objects.begin()));
    if (earlier == objects.end()) objects.push_back({code, moment, value.thrown});
  };
  visit(value.code, value.moment);
  std::size_t spent = 0;
  for (std::size_t next = 0; next < objects.size(); ++next) {
    const Seen object = objects[next];
    if (++spent > kMostCompared) return add(Gap::cut);
    const Offset edition = edition_of(*trace_, object);
    Digest& digest = digests.slots[edition % Digests::kSlots];
    if (digest.edition != edition || digest.likeness != likeness_) {
      digest = digest_of(object);
      digest.edition = edition;
    }
    if (digest.shape == Shape::opaque) {
      add_unseen(object.code, Gap::no_contents);
      continue;
    }
    add(digest.hash);
    gaps_ |= digest.gaps;
    spent += digest.members;
    for (const Code member : digest.objects) visit(member, object.moment);
    if (digest.shape != Shape::promise) continue;
    if (const std::optional<Settlement> settled = settlement_of(*trace_, object.code)) {
      add(static_cast<std::uint64_t>(settled->how));
      const Seen result = settled->value;
      trace_->is_object(result.code) ? visit(result.code, result.moment) : add(result);
    } else {
      add_unseen(object.code, Gap::unsettled);
    }
  }
}

}  // namespace hopstage::trace
