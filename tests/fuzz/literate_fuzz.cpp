// Any text is a document, and goes through all that is done with one. Its program keeps each
// offset, and a block that is filled again stays where it was.
//
// Seeds: tests/fixtures/literate docs

#include <cstdlib>

#include "stages/highlight/reports/document.hpp"

namespace hopstage::highlight {
namespace {

void check_refilled(const literate::Document& document, std::size_t number) {
  const literate::Block& block = document.blocks()[number];
  if (!block.closing) return;
  std::string text(document.text({0, block.opening.begin}));
  text += document.block_holding(block, document.code_of(block));
  text += document.text().substr(block.closing->end);
  const literate::Document refilled(text);
  if (refilled.blocks().at(number).first_line != block.first_line) std::abort();
}

void check(std::string_view input) {
  const literate::Document document(input);
  if (document.program_text().size() != input.size()) std::abort();
  if (!document.blocks().empty()) check_refilled(document, input.size() % document.blocks().size());
  Buffer out;
  write_document({document, Annotated(), false}, nullptr, out);
  Program program;
  document.read_program(program, "input.md", {});
  const Annotated text = over_document(links::annotate(program), document);
  const PageOptions page;
  write_document({document, text}, &page, out);
  write_markdown({document, text}, nullptr, out);
  std::string edited = document.program_text();
  document.with_program(edited.insert(input.size() / 2, ";"), "input.md");
}

}  // namespace
}  // namespace hopstage::highlight

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    hopstage::highlight::check({data, size});
  } catch (const hopstage::Error&) {
    return 0;
  }
  return 0;
}
