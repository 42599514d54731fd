#include "stages/trace/reader/tables.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace hopstage::trace {
namespace {

using Json = nlohmann::json;

const Json& list_in(const Json& object, const char* key) {
  static const Json kNone = Json::array();
  const auto found = object.find(key);
  return found != object.end() && found->is_array() ? *found : kNone;
}

// Json's own conversions wrap numbers that do not fit.
std::uint32_t index_of(const Json& number) {
  const auto value = number.get<Json::number_float_t>();
  return value >= 0 && value <= UINT32_MAX ? static_cast<std::uint32_t>(value) : UINT32_MAX;
}

std::uint32_t index_in(const Json& object, const char* key) {
  return object.contains(key) ? index_of(object[key]) : 0;
}

std::vector<std::string> names_in(const Json& object, const char* key) {
  return list_in(object, key).get<std::vector<std::string>>();
}

// Turns a module's own number for something into the trace's.
std::uint32_t renumbered(const Json& number, std::size_t first, std::size_t end) {
  if (index_of(number) >= end - first) throw std::out_of_range("a number in a table");
  return static_cast<std::uint32_t>(first) + index_of(number);
}

Code add_literal(Tables& tables, const Json& value) {
  if (value.is_null()) return kNull;
  if (value.is_boolean()) return value.get<bool>() ? kTrue : kFalse;
  if (value.is_string()) {
    tables.literals.emplace_back(value.get<std::string>());
  } else {
    tables.literals.emplace_back(value.get<double>());
  }
  return literal_code(static_cast<std::uint32_t>(tables.literals.size() - 1));
}

Occurrence read_occurrence(Tables& tables, const Json& entry, std::size_t first_variable) {
  using From = Occurrence::From;
  const std::uint32_t at = index_of(entry.at(0));
  const std::string from = entry.size() > 1 ? entry[1].get<std::string>() : "";
  if (from == "literal") {
    return {at, From::literal, entry.size() > 2 ? add_literal(tables, entry[2]) : kUndefined};
  }
  if (from == "parameter") return {at, From::parameter, index_of(entry.at(2))};
  if (from == "call") return {at, From::call, index_of(entry.at(2))};
  if (from == "variable") {
    return {at, From::variable, renumbered(entry.at(2), first_variable, tables.variables.size())};
  }
  if (from == "this") return {at, From::receiver};
  return {at, from == "read" ? From::read : From::computed};
}

Site read_site(Tables& tables, const Json& entry, std::size_t first_variable) {
  const auto form = entry.at("form").get<std::string>();
  Site site{.at = index_in(entry, "at"),
            .name = entry.value("name", ""),
            .on = entry.value("on", ""),
            .global = entry.value("global", false),
            .has_receiver = form == "method" || form == "computed" || form == "super-method",
            .constructs = form == "new" || form == "super",
            .spreads = entry.value("spread", false)};
  if (site.has_receiver)
    site.receiver = read_occurrence(tables, entry.at("receiver"), first_variable);
  for (const Json& argument : list_in(entry, "arguments")) {
    site.arguments.push_back(read_occurrence(tables, argument, first_variable));
    if (site.arguments.back().from != Occurrence::From::literal) ++site.recorded_arguments;
  }
  return site;
}

Definition read_definition(Tables& tables, const Json& entry, std::size_t first_variable) {
  Definition definition{.name = entry.at("name").get<std::string>(),
                        .key = entry.value("key", ""),
                        .kind = entry.at("kind").get<std::string>(),
                        .parameters = names_in(entry, "parameters"),
                        .members = names_in(entry, "members"),
                        .hidden = names_in(entry, "hidden"),
                        .module = static_cast<std::uint32_t>(tables.modules.size()),
                        .anonymous = entry.value("anonymous", false),
                        .trusted = entry.value("trusted", false),
                        .uses_this = entry.value("this", false),
                        .pauses = entry.value("generator", false) || entry.value("async", false),
                        .at = index_in(entry, "at"),
                        .start = index_in(entry, "start"),
                        .end = index_in(entry, "end"),
                        .first_site = static_cast<std::uint32_t>(tables.sites.size())};
  for (const Json& site : list_in(entry, "sites")) {
    tables.sites.push_back(read_site(tables, site, first_variable));
    ++definition.site_count;
  }
  for (const Json& result : list_in(entry, "results")) {
    definition.results.push_back(read_occurrence(tables, result, first_variable));
  }
  return definition;
}

void read_entries(Tables& tables, const Json& table) {
  const std::size_t first_variable = tables.variables.size();
  const std::size_t first_function = tables.definitions.size();
  const Json& functions = list_in(table, "functions");
  const auto function = [&](const Json& number) {
    return renumbered(number, first_function, first_function + functions.size());
  };
  for (const Json& entry : list_in(table, "variables")) {
    Variable& variable =
        tables.variables.emplace_back(Variable{.name = entry.at("name").get<std::string>(),
                                               .definition = function(entry.at("function")),
                                               .at = index_in(entry, "at"),
                                               .once = entry.value("once", false),
                                               .fixed = entry.value("fixed", false)});
    if (entry.contains("parameter")) variable.parameter = index_in(entry, "parameter");
  }
  for (const Json& entry : functions) {
    tables.definitions.push_back(read_definition(tables, entry, first_variable));
  }
  for (const Json& entry : list_in(table, "assignments")) {
    tables.assignments.push_back({renumbered(entry.at(0), first_variable, tables.variables.size()),
                                  index_of(entry.at(1)),
                                  read_occurrence(tables, entry.at(2), first_variable)});
  }
  for (const Json& entry : list_in(table, "loops")) {
    tables.loops.push_back({function(entry.at(0)), index_of(entry.at(1)), index_of(entry.at(2))});
  }
}

}  // namespace

void Tables::add_module(std::string_view json, std::string_view source, Offset offset) {
  try {
    const Json table = Json::parse(json);
    read_entries(*this, table);
    shows_objects = shows_objects || table.value("objects", false);
    modules.push_back({.file = table.at("file").get<std::string>(),
                       .source = source,
                       .lines = source.empty() ? nullptr : std::make_unique<LineIndex>(source)});
  } catch (const std::out_of_range&) {
    refuse_damage(offset, "a module's table that names what it does not hold");
  } catch (const Json::exception&) {
    refuse_damage(offset, "a module's table that cannot be read");
  }
}

}  // namespace hopstage::trace
