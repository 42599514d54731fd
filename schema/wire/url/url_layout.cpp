#include "schema/wire/url/url_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hopstage::wire {
namespace {

std::string spell_default(Value value, bool in_request) {
  switch (value.kind()) {
    case Kind::unspecified:
      return in_request ? "null" : R"({"__undefined__":true})";
    case Kind::boolean:
      return value.is_true() ? "true" : "false";
    case Kind::list:
      return "[]";
    case Kind::symbol: {
      const std::string_view name = kKnownSymbols[value.payload()];
      return in_request ? fmt::format(R"({{ "__symbol__": "{}" }})", name)
                        : fmt::format(R"({{"__symbol__":"{}"}})", name);
    }
    case Kind::u32:
      return "0";
    case Kind::integer:
      return std::to_string(value.small_integer());
    default:
      return {'\0'};
  }
}

void add_member(Layout& layout, std::uint8_t slot, std::string_view key, bool in_request) {
  const FieldInfo& field = layout.info->fields[slot];
  const auto here = [&] { return static_cast<std::uint16_t>(layout.text.size()); };
  Member member{.start = here(),
                .slot = slot,
                .is_position = field.known == Field::loc || field.known == Field::endloc};
  layout.text.append(key);
  member.value_start = here();
  if (!key.empty()) {
    layout.text.append(spell_default(field.default_value, in_request));
    layout.usual[slot] = field.default_value == Value() ? kNoUsualValue : field.default_value;
  }
  member.end = here();
  layout.members.push_back(member);
}

void lay_out_request(Layout& layout) {
  const ClassInfo& info = *layout.info;
  layout.text.append(fmt::format(R"({{ "__node__": "{}")", info.name));
  // hopc has a writer of its own for a few classes; only this one is common enough to matter.
  const bool is_return = info.name == "J2SReturn";
  std::vector<std::uint8_t> slots;
  for (std::size_t slot = info.fields.size(); slot-- > 0;) {
    if (info.fields[slot].sent_in_tree) slots.push_back(slot);
  }
  if (is_return) {
    slots = {info.slot_of(Field::loc), info.slot_of(Field::exit), info.slot_of(Field::tail),
             info.slot_of(Field::expr)};
  }
  for (const std::uint8_t slot : slots) {
    const char* comma = is_return && layout.members.empty() ? "," : ", ";
    add_member(layout, slot, fmt::format(R"({}"{}": )", comma, info.fields[slot].name), true);
  }
  layout.text.append(is_return ? "}" : " }");

  // A default matches only if the byte after it does too: `3` must not match the start of `30`.
  for (std::size_t offset = 0; offset <= layout.text.size(); ++offset) {
    const auto lacking = std::ranges::lower_bound(layout.members, offset, {}, &Member::end);
    layout.member_at.push_back(lacking - layout.members.begin());
  }
}

void lay_out_reply(Layout& layout) {
  const ClassInfo& info = *layout.info;
  layout.text.append(fmt::format(R"({{"__node__":"{}")", info.name));
  for (std::size_t slot = 0; slot < info.fields.size(); ++slot) {
    const FieldInfo& field = info.fields[slot];
    add_member(layout, slot, field.sent_in_tree ? fmt::format(R"(,"{}":)", field.name) : "", false);
  }
  layout.text.append('}');
}

template <bool kForRequests>
struct LayoutsOfTable : Layouts {
  explicit LayoutsOfTable(const ClassTable& table) : Layouts(table, kForRequests) {}
};

}  // namespace

const Layouts& Layouts::of_requests(const ClassTable& table) {
  return table.derived<LayoutsOfTable<true>>();
}

const Layouts& Layouts::of_replies(const ClassTable& table) {
  return table.derived<LayoutsOfTable<false>>();
}

Layouts::Layouts(const ClassTable& table, bool for_requests)
    : layouts_(table.classes().size()), guesses_(for_requests ? kGuesses : 0) {
  for (const ClassInfo& info : table.classes()) {
    Layout& layout = layouts_[info.index];
    layout.info = &info;
    layout.concern = UrlAudit::concern_for(info, table.release());
    layout.usual.resize(info.fields.size() + Buffer::kPadding / sizeof(Value));
    (for_requests ? lay_out_request : lay_out_reply)(layout);
    // No request holds this byte where the layout does, so a match always ends in the padding.
    std::memset(layout.text.prepare(1), 0xFF, Buffer::kPadding);
    if (!for_requests) continue;
    const std::string_view text = layout.text.view();
    const std::size_t name_end =
        text.find(info.name, std::string_view(R"({ "__node__": ")").size()) + info.name.size();
    const std::uint64_t key = key_of(text.data() + name_end, info.name.size());
    guesses_[probe(key)] = {key, &layout};
  }
}

}  // namespace hopstage::wire
