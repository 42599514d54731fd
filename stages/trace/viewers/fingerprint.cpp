#include "stages/trace/viewers/fingerprint.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <functional>

#include "stages/trace/reader/promises.hpp"

namespace hopstage::trace {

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
  if (code == kUnknown) add(Gap::unknown);
  if (code == kAccessor) add(Gap::getter);
}

void Fingerprint::add_unseen(Code object, Gap gap) {
  add(gap);
  if (likeness_ != Likeness::across_runs) add(std::uint64_t{object});
}

void Fingerprint::add_other(Seen value) {
  // Breadth first, so that the limit falls on what is furthest away.
  boost::container::small_vector<Seen, 16> objects;
  const auto visit = [&](Code code, Offset moment) {
    if ((code & 1U) == 0) return add(std::uint64_t{code});
    if (!trace_->is_object(code)) return add_scalar(code, trace_->datum(code));
    const auto earlier = std::ranges::find(objects, code, &Seen::code);
    add(std::uint64_t{1} << 40U | static_cast<std::uint64_t>(earlier - objects.begin()));
    if (earlier == objects.end()) objects.push_back({code, moment, value.thrown});
  };
  visit(value.code, value.moment);
  std::size_t spent = 0;
  for (std::size_t next = 0; next < objects.size(); ++next) {
    const Seen object = objects[next];
    if (++spent > kMostCompared) return add(Gap::cut);
    const auto contents = contents_of(*trace_, object);
    if (!contents || contents->shape == Shape::opaque) {
      add_unseen(object.code, Gap::no_contents);
      continue;
    }
    if (contents->cut) add(Gap::cut);
    add(contents->length << 8U | static_cast<std::uint64_t>(contents->shape));
    visit(contents->class_name, object.moment);
    visit(contents->inner, object.moment);
    for (const auto* members : {&contents->members, &contents->fields}) {
      for (const Contents::Member& member : *members) {
        if (member.key != kUnknown) visit(member.key, object.moment);
        visit(member.value, object.moment);
      }
      spent += members->size();
    }
    if (contents->shape != Shape::promise) continue;
    if (const std::optional<Settlement> settled = settlement_of(*trace_, object.code)) {
      add(static_cast<std::uint64_t>(settled->how));
      visit(settled->value.code, settled->value.moment);
    } else {
      add_unseen(object.code, Gap::unsettled);
    }
  }
}

}  // namespace hopstage::trace
