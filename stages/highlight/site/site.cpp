#include "stages/highlight/site/site.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "schema/wire/intern.hpp"
#include "stages/highlight/site/files.hpp"
#include "stages/highlight/site/modules.hpp"

namespace hopstage::highlight {
namespace {

constexpr std::size_t kNamesInIndex = 24;  // for each file

std::string script_with_index(const Modules& modules) {
  std::string script = std::string(kAssetMark) + "window.hopstageIndex = [\n";
  for (const auto& [file, summary] : modules) {
    nlohmann::json entry;
    entry["file"] = file;
    for (const Listed& listed : summary.listed) {
      entry["anchor"] = listed.anchor;
      entry["kind"] = name_of(listed.kind);
      entry["href"] = page_url(file) + listed.fragment;
      entry["text"] = listed.line;
      script += entry.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + ",\n";
    }
  }
  return script.append("];\n").append(built_in_script());
}

void write_file_list(const Modules& modules, Buffer& out) {
  out.append("<main><ul class=\"files\">\n");
  for (const auto& [file, summary] : modules) {
    const std::string url = page_url(file);
    out.append(fmt::format(R"(<li><a href="{}">)", url));
    append_escaped(out, valid_utf8(file));
    out.append(fmt::format("</a> <small>{}</small><ul>", counted(summary.line_count, "line")));
    std::size_t count = 0;
    for (const Listed& listed : summary.listed) {
      if (!listed.in_index || ++count > kNamesInIndex) continue;
      out.append(fmt::format(R"(<li><a class="{}" href="{}{}">{}</a></li>)", name_of(listed.kind),
                             url, listed.fragment, listed.anchor));
    }
    if (count > kNamesInIndex) {
      out.append(fmt::format("<li><small>and {} more</small></li>", count - kNamesInIndex));
    }
    out.append("</ul></li>\n");
  }
  out.append("</ul></main>");
}

}  // namespace

SiteResult write_site(const SiteOptions& options, const SiteProgress& progress) {
  const std::filesystem::path folder = options.folder;
  const SourceFiles& sources = options.sources;
  const SiteOverlay* overlay = options.overlay;
  for (const char* name : {"index.html", "hopstage.css", "hopstage.js"}) {
    check_replaceable(folder / name);
  }
  for (const std::string& name : sources.names) {
    if (name == "index") {
      throw Error(400, "would-overwrite",
                  "the page of a file named `index` would be the site's index")
          .hint("Give the file an ending, such as .js.");
    }
    check_replaceable(folder / (name + ".html"));
  }

  const FileKind asked = kind_named(options.type);
  PackageTypes packages;
  const auto annotate_file = [&](const std::string& name) {
    const DiskFile file{sources.root / name, packages};
    Buffer source = read_source(file.path);
    Program program;
    intern(program, source, BodyType::javascript, name, {asked, &file});
    return links::annotate(program);
  };

  const auto write_page_of = [&](const std::string& name, const Annotated& text,
                                 const OuterLinks& links) {
    const PageNotes notes = overlay != nullptr ? overlay->notes_of(name) : PageNotes();
    Buffer page;
    write_page(text, Excerpt(text),
               {options.css, root_url(name), &links, overlay != nullptr ? &notes : nullptr}, page);
    write_output(folder / (name + ".html"), page.view());
  };

  SiteResult result;
  links::Project project;
  std::size_t number = 0;
  for (const std::string& name : sources.names) {
    progress("Reading", ++number, sources.names.size(), name);
    try {
      project.add(name, annotate_file(name));
    } catch (const Error& error) {
      if (overlay == nullptr || error.code == "cannot-read") {
        result.failures.push_back(error);
      } else {
        Buffer source = read_source(sources.root / name);
        write_page_of(name, {name, source.padded_view()}, {});
        ++result.pages;
      }
    }
  }

  project.link(sources.root);
  Modules modules;
  for (links::FileId file = 0; file < project.size(); ++file) {
    const std::string name(project.text(file).file);
    progress("Writing", file + 1, project.size(), name);
    modules.emplace(name, summarise(project, file));
    write_page_of(name, project.text(file), outer_links(project, file));
    ++result.pages;
  }

  const std::string title = sources.root.filename();
  const PageParts list{title, counted(modules.size(), "file"),
                       [&](Buffer& out) { write_file_list(modules, out); }};
  Buffer index;
  write_frame(overlay != nullptr ? overlay->index : list, {options.css, ""}, index);
  write_output(folder / "index.html", index.view());
  write_output(folder / "hopstage.css", fmt::format("{}{}{}", kAssetMark, built_in_style(),
                                                    overlay != nullptr ? overlay->style : ""));
  write_output(folder / "hopstage.js", script_with_index(modules));
  return result;
}

}  // namespace hopstage::highlight
