#include "schema/maps/map_urls.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "schema/base/error.hpp"

namespace hopstage {
namespace {

namespace iterators = boost::archive::iterators;

constexpr auto kInPath = boost::urls::unreserved_chars + "/@+$,=&";

bool has_scheme(std::string_view url) {
  const std::size_t end = url.find_first_of(":/?#");
  return end != std::string_view::npos && url[end] == ':';
}

std::string percent_decoded(std::string_view text) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  return encoded ? encoded->decode() : std::string(text);
}

}  // namespace

std::string url_of_path(const std::filesystem::path& path) {
  return boost::urls::encode(path.native(), kInPath);
}

std::optional<std::filesystem::path> path_of_url(std::string_view url) {
  if (url.starts_with("file:///")) url.remove_prefix(std::string_view("file://").size());
  if (has_scheme(url) || url.starts_with("//")) return std::nullopt;
  return percent_decoded(url.substr(0, url.find_first_of("?#")));
}

std::string resolve_url(std::string_view base, std::string_view url) {
  if (has_scheme(url) || url.starts_with('/')) return std::string(url);
  base = base.substr(0, base.find_first_of("?#"));
  const std::string_view path = url.substr(0, url.find_first_of("?#"));
  // Some tools escape a source's name, and others write it as it is, spaces and all.
  std::string joined =
      std::string(base.substr(0, base.rfind('/') + 1)) + url_of_path(percent_decoded(path));
  if (!has_scheme(base)) joined = std::filesystem::path(joined).lexically_normal();
  return joined.append(url.substr(path.size()));
}

std::string data_url(std::string_view media_type, std::string_view bytes) {
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string url = "data:" + std::string(media_type) + ";base64,";
  std::copy(Digits(bytes.data()), Digits(bytes.data() + bytes.size()), std::back_inserter(url));
  return url.append((3 - bytes.size() % 3) % 3, '=');
}

std::string json_data_url(std::string_view json) {
  return data_url("application/json;charset=utf-8", json);
}

std::optional<std::string> content_of_data_url(std::string_view url) try {
  const std::size_t comma = url.find(',');
  if (!url.starts_with("data:") || comma == std::string_view::npos) return std::nullopt;
  std::string text = percent_decoded(url.substr(comma + 1));
  if (!url.substr(0, comma).ends_with(";base64")) return text;

  using Bytes = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  const std::size_t size = (text.find_last_not_of('=') + 1) * 6 / 8;
  std::string content(size, '\0');
  std::copy_n(Bytes(text.c_str()), size, content.begin());
  return content;
} catch (const iterators::dataflow_exception&) {
  throw Error(422, "bad-source-map", "its data is not base64");
}

}  // namespace hopstage
