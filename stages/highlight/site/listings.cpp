#include "stages/highlight/site/listings.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "schema/base/plural.hpp"
#include "schema/base/text.hpp"

namespace hopstage::highlight {
namespace {

constexpr std::size_t kNamesInIndex = 24;  // for each file

std::string ascii_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

void write_left_out(const LeftOut& left_out, Buffer& out) {
  if (left_out.empty()) return;
  constexpr std::size_t kMostOpen = 5;
  out.append(fmt::format("<details{}><summary>Left out: {}</summary><ul class=\"files\">\n",
                         left_out.size() <= kMostOpen ? " open" : "",
                         counted(left_out.size(), "file")));
  for (const auto& [file, reason] : left_out) {
    out.append("<li><b>");
    append_escaped(out, valid_utf8(file));
    out.append("</b> <small>");
    append_escaped(out, valid_utf8(reason));
    out.append("</small></li>\n");
  }
  out.append("</ul></details>");
}

}  // namespace

void write_file_list(const Modules& modules, const LeftOut& left_out, Buffer& out) {
  out.append("<main><div class=\"listing\">");
  write_left_out(left_out, out);
  out.append("<ul class=\"files\">\n");
  for (const auto& [file, summary] : modules) {
    const std::string url = page_url(file);
    out.append(fmt::format(R"(<li><a href="{}">)", url));
    append_escaped(out, valid_utf8(file));
    out.append(fmt::format("</a> <small>{}</small><ul>", counted(summary.line_count, "line")));
    std::size_t count = 0;
    for (const Listed& listed : summary.listed) {
      if (!listed.in_index || ++count > kNamesInIndex) continue;
      out.append(fmt::format(R"(<li><a class="{}" href="{}{}">)", name_of(listed.kind), url,
                             listed.fragment));
      append_escaped(out, listed.name);
      out.append("</a></li>");
    }
    if (count > kNamesInIndex) {
      out.append(fmt::format("<li><small>and {} more</small></li>", count - kNamesInIndex));
    }
    out.append("</ul></li>\n");
  }
  out.append("</ul></div></main>");
}

void write_search_data(const Modules& modules, Buffer& out) {
  out.append("window.hopstageIndex = [\n");
  for (const auto& [file, summary] : modules) {
    const std::string url = page_url(file);
    nlohmann::json entry{{"anchor", file}, {"kind", "file"}, {"href", url}};
    out.append(ascii_text(entry) + ",\n");
    entry["file"] = file;
    for (const Listed& listed : summary.listed) {
      entry["anchor"] = listed.name;
      entry["kind"] = name_of(listed.kind);
      entry["href"] = url + listed.fragment;
      entry["text"] = listed.line;
      out.append(ascii_text(entry) + ",\n");
    }
  }
  out.append("];\n");
}

// A page finds the uses of its own definitions in itself, so only links between files are here.
void write_uses_data(const links::Project& project, Buffer& out) {
  nlohmann::json files = nlohmann::json::array();
  std::map<std::string, std::vector<std::pair<links::FileId, std::uint32_t>>> by_target;
  for (links::FileId file = 0; file < project.size(); ++file) {
    const Annotated& text = project.text(file);
    nlohmann::json lines = nlohmann::json::object();
    for (const auto& [token, target] : project.links(file)) {
      const Annotated& other = project.text(target.file);
      const DefinitionId id = other.definition_at(target.token);
      if (id == kNone || target.file == file) continue;
      Buffer url(page_url(other.file));
      append_fragment(url, other.definitions[id]);
      auto& uses = by_target[std::string(url.view())];
      const std::pair use(file, project.lines(file).point(text.ranges[token].begin).line + 1);
      if (uses.empty() || uses.back() != use) uses.push_back(use);
      nlohmann::json& line = lines[std::to_string(use.second)];
      if (line.is_null()) line = line_at(text, project.lines(file), token);
    }
    files.push_back(
        {{"name", text.file}, {"href", page_url(text.file)}, {"lines", std::move(lines)}});
  }
  out.append("window.hopstageUses = ");
  out.append(ascii_text({{"files", std::move(files)}, {"byTarget", by_target}}));
  out.append(";\n");
}

}  // namespace hopstage::highlight
