// The views of a trace as a whole: its summary, its call tree, one call, and `check`.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/failure.hpp"

namespace hopstage::trace {
namespace {

Json count_nodes(const TraceFile& trace) {
  std::array<std::uint64_t, 3> reds{};
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    const State state = trace.state_of(id);
    ++reds[state == State::unstarted ? 0 : state <= State::suspended ? 1 : 2];
  }
  const Tables& tables = trace.tables();
  std::uint64_t occurrences = 0;
  for (const Definition& definition : tables.definitions) occurrences += definition.results.size();
  for (const Site& site : tables.sites) {
    occurrences += 1 + site.arguments.size() + (site.has_receiver ? 1 : 0);
  }
  return {{"RedA", reds[0]},
          {"RedB", reds[1]},
          {"RedC", reds[2]},
          {"Indirection", trace.index().indirections},
          {"NmDef", tables.definitions.size() - 1},
          {"NmOcc", occurrences},
          {"NmUse", trace.index().uses}};
}

}  // namespace

Json summary(const TraceFile& trace) {
  Json modules = Json::array();
  for (const Module& module : trace.tables().modules) {
    Json& entry = modules.emplace_back(Json{{"file", module.file}});
    if (!module.source.empty()) entry["source"] = valid_utf8(module.source);
  }
  return {{"calls", trace.call_count()}, {"notices", notices_json(trace)}, {"modules", modules}};
}

Json call_tree(const TraceFile& trace, std::uint64_t parent, std::size_t from, View view) {
  const std::span<const CallId> children = trace.children(parent == 0 ? 0 : trace.call(parent).id);
  const std::optional<Seen> error = fatal_error(trace);
  Json calls = Json::array();
  for (std::size_t index = from; index < children.size() && calls.size() < view.limit; ++index) {
    const CallId id = children[index];
    Json& node = calls.emplace_back(call_json(trace, trace.call(id), view));
    node["children"] = trace.children(id).size();
    if (error && threw(trace, id, error->code)) node["fatal"] = true;
  }
  return {{"parent", parent}, {"from", from}, {"total", children.size()}, {"calls", calls}};
}

Json call_path(const TraceFile& trace, std::uint64_t id) {
  Json path = Json::array();
  for (CallId call = trace.call(id).id; call != 0; call = trace.red(call).parent) {
    const std::span<const CallId> siblings = trace.children(trace.red(call).parent);
    path.push_back(
        {{"id", call}, {"index", std::ranges::lower_bound(siblings, call) - siblings.begin()}});
  }
  std::reverse(path.begin(), path.end());
  return {{"path", path}};
}

std::string_view source_of(const TraceFile& trace, const Definition& function) {
  if (function.trusted || function.is_module()) return {};
  const std::string_view source = trace.tables().modules[function.module].source;
  if (function.start >= function.end || function.end > source.size()) return {};
  return source.substr(function.start, function.end - function.start);
}

Json show_call(const TraceFile& trace, std::uint64_t id, View view) {
  const Call call = trace.call(id);
  Json json = call_json(trace, call, view);
  json["topLevel"] = call.callee->is_module();
  json["gaps"] = gaps_of(trace, call);
  if (const std::string_view source = source_of(trace, *call.callee); !source.empty()) {
    json["source"] = valid_utf8(source);
  }
  return {{"call", std::move(json)},
          {"parts", part_json(trace, call, "", view)["members"]},
          {"notices", notices_json(trace)}};
}

Json open_part(const TraceFile& trace, std::uint64_t id, std::string_view path, View view) {
  const Call call = trace.call(id);
  Json part = part_json(trace, call, path, {.width = view.width, .limit = UINT32_MAX});
  return part["members"].empty() ? part_json(trace, call, path, {.width = UINT32_MAX}) : part;
}

Json check(const TraceFile& trace) {
  const Index& index = trace.index();
  Json records = Json::object();
  for (std::size_t kind = 0; kind < kRecordKinds; ++kind) {
    const Index::Tally& tally = index.tallies[kind];
    if (tally.records == 0) continue;
    records[std::string(kRecordNames[kind])] = {{"count", tally.records}, {"bytes", tally.bytes}};
  }
  records["framing"] = {
      {"count", index.chunks},
      {"bytes", kFileHeaderSize + index.chunks * kChunkHeaderSize + index.incomplete_bytes}};
  return {{"version", index.version},      {"bytes", trace.size()},       {"chunks", index.chunks},
          {"calls", trace.call_count()},   {"nodes", count_nodes(trace)}, {"records", records},
          {"notices", notices_json(trace)}};
}

}  // namespace hopstage::trace
