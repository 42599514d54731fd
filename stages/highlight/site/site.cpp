#include "stages/highlight/site/site.hpp"

#include <fmt/core.h>

#include "schema/base/files.hpp"
#include "schema/base/plural.hpp"
#include "schema/base/text.hpp"
#include "schema/links/imports.hpp"
#include "schema/maps/map_urls.hpp"
#include "stages/highlight/reports/document.hpp"
#include "stages/highlight/site/seal.hpp"

namespace hopstage::highlight {
namespace {

namespace fs = std::filesystem;

class SiteWriter {
 public:
  SiteWriter(const SiteOptions& options, const SiteHost& host)
      : options_(options),
        sources_(options.sources),
        overlay_(options.overlay),
        host_(host),
        folder_(options.folder),
        asked_(kind_named(options.type)),
        css_(options.css) {}

  SiteResult write() && {
    check_folder();
    const std::string style = find_style();
    for (std::size_t number = 0; const std::string& name : sources_.names) {
      host_.progress("Reading", ++number, sources_.names.size(), name);
      read(name);
    }
    project_.link(sources_.root);
    for (links::FileId file = 0; file < project_.size(); ++file) {
      host_.progress("Writing", file + 1, project_.size(), project_.text(file).file);
      write_page_of(file);
      if (overlay_ == nullptr) note_imports_left_out(file);
    }
    result_.pages = project_.size();
    write_shared_files(style);
    return std::move(result_);
  }

 private:
  std::string output_of(const std::string& name) const {
    return options_.keeps_markdown && literate::has_markdown_extension(name) ? name
                                                                             : name + ".html";
  }

  void check_folder() const {
    for (const char* name : {"index.html", "hopstage.css", "hopstage.js", "hopstage-uses.js"}) {
      check_replaceable(folder_ / name);
    }
    for (const std::string& name : sources_.names) {
      if (name == "index") {
        throw Error(400, "would-overwrite",
                    "the page of a file named `index` would be the site's index")
            .hint("Give the file an ending, such as .js.");
      }
      check_replaceable(folder_ / output_of(name));
    }
  }

  // The text of hopstage.css. A sheet that is here but not in the site's folder goes there.
  std::string find_style() {
    if (!css_.empty() && is_relative_url(css_) && !is_file(folder_ / *path_of_url(css_))) {
      if (is_file(css_)) return std::string(read_file(std::exchange(css_, {})).view());
      result_.remarks.push_back(fmt::format("The pages ask for {}, which is not there",
                                            printable((folder_ / css_).native())));
    }
    return built_in_style().append(overlay_ != nullptr ? overlay_->style : "");
  }

  void read(const std::string& name) {
    const bool is_asked = !sources_.unasked.contains(name);
    try {
      project_.add(name, annotate_or_take_plain(name, overlay_ != nullptr || !is_asked));
    } catch (const Error& error) {
      const std::string reason = error.place
                                     ? fmt::format("line {}: {}", error.place->line, error.message)
                                     : error.message;
      if (!is_asked) return leave_out(name, reason);
      left_out_.emplace(name, reason);
      result_.failures.push_back(error);
    }
  }

  Annotated annotate_or_take_plain(const std::string& name, bool may_be_plain) {
    const DiskFile file{sources_.root / name, packages_};
    try {
      return annotate_file(file, name, asked_);
    } catch (const Error& error) {
      if (!may_be_plain || error.code == "bad-encoding") throw;
    }
    const auto source = std::make_shared<Buffer>(read_file(file.path));
    Annotated plain{name, source->padded_view()};
    plain.storage = source;
    plain_.insert(name);
    return plain;
  }

  void leave_out(const std::string& name, const std::string& reason) {
    if (!left_out_.emplace(name, reason).second) return;
    result_.remarks.push_back(printable(fmt::format("No page for {}: {}", name, reason)));
  }

  void note_imports_left_out(links::FileId file) {
    const Annotated& text = project_.text(file);
    if (sources_.unasked.contains(std::string(text.file))) return;
    for (const links::Import& import : text.imports) {
      if (!import.specifier.starts_with('.') || project_.target_of({file, import.token})) continue;
      const auto found =
          links::find_imported(sources_.root, text.file, import.specifier,
                               [&](const fs::path& path) { return is_file(sources_.root / path); });
      if (found && project_.find(found->native())) continue;
      const fs::path named = fs::path(text.file).parent_path() / import.specifier;
      leave_out(found.value_or(named.lexically_normal()),
                fmt::format("{}:{} imports it, but {}", text.file,
                            project_.lines(file).point(text.ranges[import.token].begin).line + 1,
                            !found                                      ? "there is no such file"
                            : has_javascript_extension(found->native()) ? "it was not named"
                                                                        : "it is not JavaScript"));
    }
  }

  // A link to one of the site's files leads to its page, and a picture goes into the page.
  std::string url_in_site(const std::string& document, std::string_view url, bool is_image) const {
    if (!is_relative_url(url)) return std::string(url);
    const fs::path name = (fs::path(document).parent_path() / *path_of_url(url)).lexically_normal();
    if (!is_image && project_.find(name.native())) {
      return root_url(document) + page_url(name.native()) +
             std::string(url.substr(std::min(url.find('#'), url.size())));
    }
    static const std::map<fs::path, std::string_view> kPictures = {{".png", "image/png"},
                                                                   {".gif", "image/gif"},
                                                                   {".webp", "image/webp"},
                                                                   {".jpg", "image/jpeg"},
                                                                   {".jpeg", "image/jpeg"}};
    std::error_code ignored;
    const fs::path real = canonical(sources_.root / name, ignored);
    const auto picture = kPictures.find(real.extension());
    const bool is_ours = real.native().starts_with((sources_.root / "").native()) && is_file(real);
    if (!is_image || !is_ours || picture == kPictures.end()) return std::string(url);
    return data_url(picture->second, read_file(real).view());
  }

  void write_page_of(links::FileId file) {
    const Annotated& text = project_.text(file);
    const std::string name(text.file);
    modules_.emplace(name, summarise(project_, file));
    const OuterLinks links = outer_links(project_, file);
    const PageNotes notes = overlay_ != nullptr ? overlay_->notes_of(name) : PageNotes();
    const std::string url = page_url(name);
    const PageOptions options{css_, url, &links, overlay_ != nullptr ? &notes : nullptr};
    Buffer page;
    if (literate::has_markdown_extension(name) && overlay_ == nullptr) {
      write_document_page(text, options, page);
    } else {
      write_page(text, Excerpt(text), options, page);
    }
    store(output_of(name), std::move(page));
  }

  void write_document_page(const Annotated& text, const PageOptions& options, Buffer& page) const {
    const std::string name(text.file);
    const literate::Document document(read_file(sources_.root / name).view());
    const bool is_program = !plain_.contains(name);
    if (is_program && document.program_text() != text.source) {
      throw Error(409, "file-changed", printable(name) + " changed while the site was written");
    }
    const Annotated whole = over_document(text, document);
    const ShownDocument shown{
        document, whole, is_program,
        [&](std::string_view url, bool is_image) { return url_in_site(name, url, is_image); }};
    options_.keeps_markdown ? write_markdown(shown, options.links, page)
                            : write_document(shown, &options, page);
  }

  void write_shared_files(std::string_view style) const {
    const std::string title = sources_.root.filename();
    const PageParts list{title, counted(modules_.size(), "file"),
                         [&](Buffer& out) { write_file_list(modules_, left_out_, out); }};
    Buffer index;
    write_frame(overlay_ != nullptr ? overlay_->index : list, {css_, "index.html"}, index);
    store("index.html", std::move(index));
    store("hopstage.css", Buffer(style));
    Buffer script;
    write_search_data(modules_, script);
    script.append(built_in_script());
    store("hopstage.js", std::move(script));
    Buffer uses;
    write_uses_data(project_, uses);
    store("hopstage-uses.js", std::move(uses));
  }

  void store(const std::string& name, Buffer text) const {
    append_seal(name, text);
    host_.write(folder_ / name, text.view());
  }

  const SiteOptions& options_;
  const SourceFiles& sources_;
  const SiteOverlay* overlay_;
  const SiteHost& host_;
  fs::path folder_;
  FileKind asked_;
  std::string_view css_;
  PackageTypes packages_;
  links::Project project_;
  std::set<std::string> plain_;  // files that have a page, though they do not parse
  Modules modules_;
  LeftOut left_out_;
  SiteResult result_;
};

}  // namespace

SiteResult write_site(const SiteOptions& options, const SiteHost& host) {
  return SiteWriter(options, host).write();
}

}  // namespace hopstage::highlight
