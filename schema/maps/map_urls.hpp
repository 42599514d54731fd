// The URLs by which code names its source map, and a map its sources.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace hopstage {

// Every character of the path stays part of the path.
std::string url_of_path(const std::filesystem::path& path);
// Less its query and fragment. Nothing unless the URL names a file of this machine.
std::optional<std::filesystem::path> path_of_url(std::string_view url);
// What `url` means in the document at `base`. If both are relative, so is the result.
std::string resolve_url(std::string_view base, std::string_view url);

std::string data_url(std::string_view media_type, std::string_view bytes);
std::string json_data_url(std::string_view json);
// Nothing unless it is a `data:` URL. Raises `bad-source-map` (422).
std::optional<std::string> content_of_data_url(std::string_view url);

}  // namespace hopstage
