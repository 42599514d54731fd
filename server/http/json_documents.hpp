// Spells JSON replies, and errors as RFC 9457 has them.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "schema/base/error.hpp"

namespace hopstage {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json, int indent);
std::string document(const Json& json);
void add_place(Json& json, const std::optional<Place>& place);
Json problem(const Error& error);

}  // namespace hopstage
