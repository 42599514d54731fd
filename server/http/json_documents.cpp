#include "server/http/json_documents.hpp"

#include "server/http/request_parser.hpp"

namespace hopstage {

// File names and messages come from users, and need not be UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string document(const Json& json) { return dump(json, 2) + "\n"; }

void add_place(Json& json, const std::optional<Place>& place) {
  if (!place) return;
  json["file"] = place->file;
  json["offset"] = place->offset;
  if (place->line == 0) return;
  json["line"] = place->line;
  json["column"] = place->column;
}

Json problem(const Error& error) {
  Json json = {{"title", reason_phrase(error.status)},
               {"status", error.status},
               {"code", error.code},
               {"detail", error.message}};
  if (!error.advice.empty()) json["hint"] = error.advice;
  if (!error.stage.empty()) json["stage"] = error.stage;
  if (error.request_offset) json["request_offset"] = *error.request_offset;
  add_place(json, error.place);
  if (error.place && !error.place->excerpt.empty()) json["excerpt"] = error.place->excerpt;
  return json;
}

}  // namespace hopstage
