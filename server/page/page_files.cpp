#include "server/page/page_files.hpp"

#include <string>

#include "schema/base/embedded.hpp"
#include "schema/base/error.hpp"

namespace hopstage {

namespace {

const char* content_type_of(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".js") || name.ends_with(".mjs")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return name.ends_with(".json") ? "application/json" : "text/plain; charset=utf-8";
}

}  // namespace

HttpResponse page_response(std::string_view name) {
  HttpResponse response;
  // The page shows code in the same colours as highlight's reports.
  response.body = embedded_file((name == "code.css" ? "stages/highlight/" : "server/page/") +
                                std::string(name));
  if (response.body.data() == nullptr) {
    throw Error(404, "not-found", "the page has no file " + quoted_excerpt(name));
  }
  response.content_type = content_type_of(name);
  response.headers = {
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
       "frame-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
       "frame-ancestors 'none'"},
      {"Referrer-Policy", "same-origin"}};
  return response;
}

void sandbox_report(HttpResponse& response) {
  if (!response.content_type.starts_with("text/html")) return;
  // A style sheet may come from elsewhere, as with highlight's `css` option; the run's id, which is
  // the key to its source, must not go there as the referrer.
  response.headers.push_back({"Content-Security-Policy",
                              "sandbox allow-scripts; default-src 'none'; "
                              "script-src 'unsafe-inline'; style-src 'unsafe-inline' http: https:; "
                              "img-src data:; base-uri 'none'; frame-ancestors 'self'"});
  response.headers.push_back({"Referrer-Policy", "no-referrer"});
}

}  // namespace hopstage
