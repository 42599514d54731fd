#include "server/bridge/bridge.hpp"

#include <optional>

#include "schema/base/embedded.hpp"
#include "schema/base/error.hpp"
#include "server/http/access.hpp"
#include "server/http/url.hpp"

namespace hopstage {

namespace {

// The compiler executes this file, so a value must not be able to end its string.
void fill(std::string& text, std::string_view hole, std::string_view value) {
  std::string escaped;
  for (const char letter : value) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  text.replace(text.find(hole), hole.size(), escaped);
}

}  // namespace

std::string bridge_text(std::string_view server_url, std::string_view pipeline,
                        std::string_view token) {
  const std::optional<BaseUrl> server = parse_base_url(server_url);
  if (!server || server->secure) {
    throw Error(422, "no-bridge-address", "hopc can only reach an address like http://HOST:PORT")
        .hint("Write the bridge for one with `hopstage bridge PIPELINE --url http://HOST:PORT`.");
  }
  std::string text(embedded_file("server/bridge/bridge.hop"));
  // Last hole first, so that no search passes through a value.
  fill(text, "@AUTHORIZATION@", token.empty() ? "" : basic_authorization(token));
  fill(text, "@PATH@", server->prefix + "/hop/" + percent_encode_pipeline(pipeline));
  fill(text, "@PORT@", std::to_string(server->port()));
  fill(text, "@HOST@", server->authority.host);
  return text;
}

}  // namespace hopstage
