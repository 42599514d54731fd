#include "stages/trace/viewers/counterparts.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <string>

namespace hopstage::trace {
namespace {

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// By module of `tables`; UINT32_MAX where `other` has none.
std::vector<std::uint32_t> pair_modules(const Tables& tables, const Tables& other) {
  std::map<std::string_view, std::vector<std::uint32_t>> by_name;
  for (std::uint32_t number = 0; number < other.modules.size(); ++number) {
    by_name[last_name(other.modules[number].file)].push_back(number);
  }
  std::vector<std::uint32_t> pairs;
  for (const Module& module : tables.modules) {
    const std::string& path = module.file;
    const auto likeness = [&](std::uint32_t number) {
      const std::string& file = other.modules[number].file;
      const auto end = std::mismatch(path.rbegin(), path.rend(), file.rbegin(), file.rend()).first;
      return std::pair(end - path.rbegin(), file == path);
    };
    const std::vector<std::uint32_t>& namesakes = by_name[last_name(path)];
    pairs.push_back(namesakes.empty() ? UINT32_MAX : std::ranges::max(namesakes, {}, likeness));
  }
  // As with good.js and bad.js.
  if (!pairs.empty() && pairs[0] == UINT32_MAX && std::ranges::count(pairs, 0) == 0) pairs[0] = 0;
  return pairs;
}

// By definition, its text less that of the functions inside it.
std::vector<std::string> own_texts(const Tables& tables) {
  const std::vector<Definition>& all = tables.definitions;
  std::vector<std::uint32_t> order(all.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t number) {
    return std::tuple(all[number].module, all[number].start, ~all[number].end);
  });
  std::vector<std::string> texts(all.size());
  std::vector<std::uint32_t> open;
  std::size_t at = 0;
  const auto copy_to = [&](std::size_t end) {
    const std::string_view source = tables.modules[all[open.back()].module].source;
    if (at < end && end <= source.size()) texts[open.back()] += source.substr(at, end - at);
    at = std::max(at, end);
  };
  const auto close = [&] {
    copy_to(all[open.back()].end);
    open.pop_back();
  };
  for (const std::uint32_t number : order) {
    const Definition& next = all[number];
    if (next.trusted) continue;
    while (!open.empty() &&
           (all[open.back()].module != next.module || all[open.back()].end <= next.start)) {
      close();
    }
    if (!open.empty()) copy_to(next.start);
    at = next.start;
    open.push_back(number);
  }
  while (!open.empty()) close();
  return texts;
}

}  // namespace

std::vector<Counterpart> find_counterparts(const Tables& tables, const Tables& other) {
  const std::vector<std::uint32_t> modules = pair_modules(tables, other);
  const std::vector<std::string> texts = own_texts(tables);
  const std::vector<std::string> other_texts = own_texts(other);
  std::vector<Counterpart> pairs(tables.definitions.size());
  std::vector<bool> is_taken(other.definitions.size());
  for (const bool by_text : {true, false}) {
    const auto key = [&](std::uint32_t module, const Definition& function, std::string_view text) {
      return std::tuple(module, function.is_module() ? "" : std::string_view(function.name),
                        by_text ? text : "");
    };
    std::map<std::tuple<std::uint32_t, std::string_view, std::string_view>,
             std::deque<std::uint32_t>>
        free;
    for (std::uint32_t number = 1; number < is_taken.size(); ++number) {
      const Definition& function = other.definitions[number];
      if (is_taken[number]) continue;
      free[key(function.module, function, other_texts[number])].push_back(number);
    }
    for (std::uint32_t number = 1; number < pairs.size(); ++number) {
      const Definition& function = tables.definitions[number];
      const auto found = free.find(key(modules[function.module], function, texts[number]));
      if (pairs[number].definition != 0 || found == free.end() || found->second.empty()) continue;
      const std::uint32_t counterpart = found->second.front();
      found->second.pop_front();
      is_taken[counterpart] = true;
      pairs[number] = {counterpart, texts[number] != other_texts[counterpart]};
    }
  }
  return pairs;
}

}  // namespace hopstage::trace
