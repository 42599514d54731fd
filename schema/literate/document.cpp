#include "schema/literate/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "schema/base/trimming.hpp"
#include "schema/literate/markdown_tree.hpp"
#include "schema/parse/recorded.hpp"
#include "schema/wire/intern.hpp"

namespace hopstage::literate {
namespace {

constexpr std::string_view kMarginSigns = " \t>";

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  return lower;
}

std::string_view margin_signs_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(kMarginSigns));
}

// The library gives a block's text and first line. Its offsets are found here.
class BlockFinder {
 public:
  explicit BlockFinder(std::string_view text) : text_(text) {}

  Block block_of(cmark_node* node) {
    while (number_ < cmark_node_get_start_line(node)) next_line();
    Block block{.info = cmark_node_get_fence_info(node)};
    block.opening = signs_at(line().find_first_of("`~"));
    const std::string_view before =
        without_byte_order_mark(line().substr(0, block.opening.begin - at_));
    for (const char sign : before) block.margin += sign == '>' || sign == '\t' ? sign : ' ';
    next_line();
    block.first_line = number_;
    block.body.begin = at_;
    for (std::string_view code = cmark_node_get_literal(node); !code.empty(); next_line()) {
      // A tab that is partly margin comes back as spaces, so only what both end with is code.
      const std::string_view written = margin_signs_of(line());
      const std::string_view kept = margin_signs_of(code);
      const auto margin =
          written.rend() -
          std::mismatch(written.rbegin(), written.rend(), kept.rbegin(), kept.rend()).first;
      block.lines.push_back(span(margin, line().size()));
      code.remove_prefix(first_line_of(code).size());
    }
    block.body.end = at_;
    const std::size_t margin = margin_signs_of(line()).size();
    if (line().substr(margin).starts_with(text_.substr(block.opening.begin, 3))) {
      block.closing = signs_at(margin);
    }
    return block;
  }

 private:
  std::string_view line() const { return first_line_of(text_.substr(at_)); }

  void next_line() {
    at_ += line().size();
    ++number_;
  }

  Span span(std::size_t from, std::size_t to) const {
    return {static_cast<std::uint32_t>(at_ + from), static_cast<std::uint32_t>(at_ + to)};
  }

  Span signs_at(std::size_t column) const {
    return span(column,
                std::min(line().find_first_not_of(line().at(column), column), line().size()));
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int number_ = 1;
};

// Spaces stand for fences and margins, which is harmless only between tokens.
void check_tokens_whole(const Document& document, Program& program) {
  const SourceRecord& record = source_record(program);
  const auto token_around = [](const Pool<Token>& tokens, std::size_t next, std::uint32_t offset) {
    return next > 0 && tokens[next - 1].end > offset ? &tokens[next - 1] : nullptr;
  };
  const auto refuse = [&](const Token* token, const char* what, const char* advice) {
    if (token == nullptr) return;
    throw Error(422, "syntax-error", what)
        .at(program.place(program.position(token->begin)))
        .hint(advice);
  };
  for (const Block& block : document.blocks()) {
    if (!block.is_in_program()) continue;
    std::uint32_t at = block.body.begin;
    for (const Span line : block.lines) {
      if (line.begin != at) {
        refuse(token_around(record.tokens, record.token_from(at), at),
               "this text spans lines of an indented or quoted block, and would gain their margin",
               "Move the block out of its list or quotation.");
      }
      at = line.end;
    }
    for (const Token* token : {token_around(record.tokens, record.token_from(at), at),
                               token_around(record.comments, record.comment_from(at), at)}) {
      refuse(token, "this goes on past the end of its block", "Close it before the fence.");
    }
  }
}

void append_with_margin(std::string& out, std::string_view code, std::string_view margin) {
  for (std::string_view line; !(line = first_line_of(code)).empty();) {
    code.remove_prefix(line.size());
    const std::size_t room = std::min({line.find_first_not_of(" \t"), line.size(), margin.size()});
    const std::size_t signs = margin.substr(0, room).rfind('>') + 1;
    out.append(margin.substr(0, signs)).append(line.substr(signs));
  }
}

}  // namespace

std::optional<std::string_view> Block::setting(std::string_view name) const {
  for (std::string_view rest = info;;) {
    rest.remove_prefix(std::min(rest.find_first_of(" \t"), rest.size()));
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    if (rest.empty()) return std::nullopt;
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    if (word.substr(0, word.find('=')) == name) {
      return word.substr(std::min(name.size() + 1, word.size()));
    }
  }
}

bool Block::is_javascript() const {
  const std::string language = lower_case(info.substr(0, info.find_first_of(" \t")));
  return language == "js" || language == "javascript" || language == "mjs" || language == "cjs";
}

Document::Document(std::string_view text) : text_(text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(400, "bad-encoding", "the document is UTF-16").hint("Save it as UTF-8.");
  }
  const MarkdownTree tree(text);
  BlockFinder finder(text);
  for (cmark_node* node : MarkdownTree::nodes_in(tree.root())) {
    if (!MarkdownTree::is_fenced(node)) continue;
    Block block = finder.block_of(node);
    // A block also ends with its list item or quotation, and a fence just there opens the next.
    if (!blocks_.empty() && blocks_.back().closing == block.opening) blocks_.back().closing.reset();
    blocks_.push_back(std::move(block));
  }
}

std::string Document::code_of(const Block& block) const {
  std::string code;
  for (const Span line : block.lines) code += text(line);
  return code;
}

std::string Document::block_holding(const Block& block, std::string_view code) const {
  const std::string_view heading = text({block.opening.end, block.body.begin});
  const std::string_view line_end = heading.substr(heading.find_first_of("\r\n"));
  const std::string_view bare_margin =
      std::string_view(block.margin).substr(0, block.margin.rfind('>') + 1);
  // The one space after a quotation's sign would be taken from the code.
  const std::string margin = block.margin + (block.margin.ends_with('>') ? " " : "");
  std::string fence(text(block.opening));
  std::string body;
  code = without_byte_order_mark(code);
  for (std::string_view line; !(line = first_line_of(code)).empty();) {
    code.remove_prefix(line.size());
    line = line.substr(0, line.find_first_of("\r\n"));
    body.append(line.empty() ? bare_margin : margin).append(line).append(line_end);
    // No line of the code may close the block.
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    const std::size_t signs = std::min(line.find_first_not_of(fence.front()), line.size());
    fence.resize(std::max(fence.size(), signs + 1), fence.front());
  }
  return fmt::format("{0}{1}{2}{3}{0}", fence, heading, body,
                     text({block.body.end, block.closing->begin}));
}

std::string Document::program_text() const {
  std::string program = text_;
  for (char& byte : program) byte = byte == '\n' || byte == '\r' || byte == '\t' ? byte : ' ';
  for (const Block& block : blocks_) {
    if (!block.is_in_program()) continue;
    for (const Span line : block.lines) std::ranges::copy(text(line), &program[line.begin]);
  }
  // Only a file may start with `#!`, and the program never starts the document.
  const std::size_t first = program.find_first_not_of(" \t\r\n");
  if (first != std::string::npos && program.compare(first, 2, "#!") == 0) {
    program.replace(first, 2, "//");
  }
  return program;
}

void Document::read_program(Program& program, std::string_view file, const KindClues& clues) const {
  Buffer source(program_text());
  try {
    intern(program, source, BodyType::javascript, file, clues);
  } catch (Error& error) {
    if (error.code != "syntax-error") throw;
    error.advice += error.advice.empty() ? "" : "\n";
    error.advice +=
        "A document's `js` blocks form one program. To leave one out, write `js ignore`.";
    throw;
  }
  check_tokens_whole(*this, program);
}

// The printer keeps white space, so the blanks that stand for prose are still between the blocks.
std::string Document::with_program(std::string_view edited, std::string_view file) const {
  const std::string program = program_text();
  if (edited == program) return text_;
  std::vector<const Block*> parts;
  for (const Block& block : blocks_) {
    if (block.is_in_program() && !block.lines.empty()) parts.push_back(&block);
  }
  std::string woven = text_.substr(0, parts.empty() ? text_.size() : parts.front()->body.begin);
  std::string_view rest = edited.substr(std::min(woven.size(), edited.size()));
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const bool is_last = index + 1 == parts.size();
    const std::uint32_t begin = parts[index]->body.end;
    const std::size_t size = (is_last ? text_.size() : parts[index + 1]->body.begin) - begin;
    const auto* const gap =
        static_cast<const char*>(memmem(rest.data(), rest.size(), program.data() + begin, size));
    if (gap == nullptr) break;
    const std::size_t code_size = is_last ? rest.size() - size : gap - rest.data();
    append_with_margin(woven, rest.substr(0, code_size), parts[index]->margin);
    woven.append(text_, begin, size);
    rest.remove_prefix(code_size + size);
  }
  const Document result(woven);
  if (result.blocks().size() == blocks_.size() && result.program_text() == edited) return woven;
  throw Error(422, "edit-outside-block",
              fmt::format("the changes to {} do not fit in its blocks", printable(file)))
      .hint("For the changed program alone, run the pipeline on this one file, with no --write.");
}

bool has_markdown_extension(std::string_view name) {
  const std::string ending = lower_case(name.substr(std::min(name.rfind('.'), name.size())));
  return ending == ".md" || ending == ".markdown";
}

}  // namespace hopstage::literate
