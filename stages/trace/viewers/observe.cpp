// `observe`: the functions that were called, or the distinct calls that match a query.

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <nlohmann/json.hpp>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/query.hpp"

namespace hopstage::trace {
namespace {

// The callees that a name in a query stands for. Untraced ones are known only by their sites.
class Named {
 public:
  Named(const TraceFile& trace, const std::optional<std::string>& wanted) : trace_(trace) {
    const bool any = !wanted;
    const std::string name = wanted.value_or("");
    for (const Definition& definition : trace.tables().definitions) {
      definitions_.push_back(any ? !definition.is_module()
                                 : definition.name == name ||
                                       (!name.empty() && definition.key == name));
    }
    for (const Site& site : trace.tables().sites) {
      sites_.push_back(any || site.name == name || site.on + "." + site.name == name);
    }
    if (!any && std::ranges::count(definitions_, 1) + std::ranges::count(sites_, 1) == 0) {
      refuse(name);
    }
  }

  bool includes(CallId id, const Red& red) const {
    if (red.definition != 0) return definitions_[red.definition] != 0;
    return sites_[trace_.site_of(id) - trace_.tables().sites.data()] != 0;
  }

 private:
  [[noreturn]] void refuse(const std::string& name) const {
    std::vector<std::string_view> names;
    for (const Definition& definition : trace_.tables().definitions) {
      if (!definition.name.empty()) names.emplace_back(definition.name);
    }
    throw Error(404, "unknown-function",
                fmt::format("the trace has no function named {}", quoted_excerpt(name)))
        .hint(suggest_nearest(name, names));
  }

  const TraceFile& trace_;
  std::vector<std::uint8_t> definitions_;
  std::vector<std::uint8_t> sites_;
};

// A callback is also `in` the function that handed it to trusted code.
bool is_called_in(const TraceFile& trace, const Named& callers, CallId parent) {
  if (parent == 0) return false;
  const Red& red = trace.red(parent);
  if (callers.includes(parent, red)) return true;
  return trace.definition_of(parent).trusted && red.parent != 0 &&
         callers.includes(red.parent, trace.red(red.parent));
}

// By call, whether it is under another call of its own function.
std::vector<bool> find_recursive(const TraceFile& trace) {
  std::vector<bool> is_recursive(trace.call_count() + 1);
  std::vector<std::uint32_t> open_calls(trace.tables().definitions.size());
  std::vector<std::pair<CallId, std::size_t>> path = {{0, 0}};
  while (!path.empty()) {
    const CallId id = path.back().first;
    const std::span<const CallId> children = trace.children(id);
    if (path.back().second == children.size()) {
      --open_calls[trace.red(id).definition];
      path.pop_back();
      continue;
    }
    const CallId child = children[path.back().second++];
    const std::uint32_t function = trace.red(child).definition;
    is_recursive[child] = open_calls[function]++ > 0 && function != 0;
    path.emplace_back(child, 0);
  }
  return is_recursive;
}

Json list_functions(const TraceFile& trace) {
  const Tables& tables = trace.tables();
  std::vector<std::uint64_t> by_definition(tables.definitions.size());
  std::vector<std::uint64_t> by_site(tables.sites.size());
  CallId id = 0;
  for (const Red& red : trace.index().calls) {
    if (red.definition != 0) {
      ++by_definition[red.definition];
    } else if (id != 0) {
      ++by_site[trace.site_of(id) - tables.sites.data()];
    }
    ++id;
  }

  std::vector<Json> rows;
  for (std::size_t number = 1; number < by_definition.size(); ++number) {
    const Definition& definition = tables.definitions[number];
    if (by_definition[number] == 0 || definition.is_module()) continue;
    Json& row = rows.emplace_back(Json{{"name", definition.name},
                                       {"query", name_in_query(definition.name)},
                                       {"calls", by_definition[number]},
                                       {"trusted", definition.trusted},
                                       {"module", tables.modules[definition.module].file}});
    if (!definition.trusted) row["definition"] = definition_json(trace, definition);
  }
  std::map<std::string, std::uint64_t> untraced;
  for (std::size_t number = 0; number < by_site.size(); ++number) {
    const Site& site = tables.sites[number];
    const bool is_qualified = site.global && !site.on.empty();
    if (by_site[number] == 0) continue;
    untraced[is_qualified ? site.on + "." + site.name : site.name] += by_site[number];
  }
  for (const auto& [name, calls] : untraced) {
    rows.push_back({{"name", name.empty() ? "<function>" : name},
                    {"query", name_in_query(name)},
                    {"calls", calls},
                    {"trusted", true}});
  }
  std::ranges::stable_sort(rows, {}, [](const Json& row) {
    return std::pair(row["trusted"].get<bool>(), -row["calls"].get<std::int64_t>());
  });
  return {{"functions", rows}, {"notices", notices_json(trace)}};
}

Json list_calls(const TraceFile& trace, const Query& query, View view, bool hides_recursive) {
  struct Distinct {
    CallId first;
    std::uint64_t count;
    CallId resembles;
  };
  const Named callees(trace, query.name);
  const Named callers(trace, query.caller);
  const std::vector<bool> is_hidden = hides_recursive ? find_recursive(trace) : std::vector<bool>();
  std::vector<Distinct> found;
  boost::unordered_flat_map<std::uint64_t, std::size_t> by_fingerprint;
  bool more = false;
  Call call;
  auto red = trace.index().calls.begin();
  for (CallId id = 1; id <= trace.call_count() && !more; ++id) {
    if (!callees.includes(id, *++red) || (hides_recursive && is_hidden[id])) continue;
    if (query.has_caller && !is_called_in(trace, callers, red->parent)) continue;
    trace.read_call(id, call);
    if (!matches_values(trace, query, call)) continue;
    const Fingerprint print = fingerprint_of(trace, call, Likeness::exact);
    const auto [entry, is_new] = by_fingerprint.try_emplace(print.hash(), found.size());
    if (!is_new && print.complete()) {
      ++found[entry->second].count;
    } else if (!(more = found.size() == view.limit)) {
      found.push_back({id, 1, is_new ? 0 : found[entry->second].first});
    }
  }

  Json calls = Json::array();
  for (const Distinct& distinct : found) {
    Json& row = calls.emplace_back(call_json(trace, trace.call(distinct.first), view));
    if (!more) row["count"] = distinct.count;
    if (distinct.resembles != 0) row["resembles"] = distinct.resembles;
  }
  return {{"calls", std::move(calls)}, {"more", more}, {"notices", notices_json(trace)}};
}

}  // namespace

Json observe(const TraceFile& trace, std::string_view query, View view, bool hides_recursive) {
  if (query.find_first_not_of(" \t\r\n") == std::string_view::npos) return list_functions(trace);
  // A name such as `callback of map in total` needs no quotes by itself.
  const std::vector<Definition>& functions = trace.tables().definitions;
  const bool is_name = query != "_" && std::ranges::count(functions, query, &Definition::name) > 0;
  return list_calls(trace, is_name ? Query{.name = std::string(query)} : parse_query(query), view,
                    hides_recursive);
}

}  // namespace hopstage::trace
