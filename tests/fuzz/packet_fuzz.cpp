// What a Node worker sends back: a script can write anything to that descriptor.
// Seeds: tests/fuzz/packet_seeds

#include "schema/graph/verifier.hpp"
#include "schema/wire/intern.hpp"
#include "schema/wire/json/json_form.hpp"
#include "stages/user/script/packet.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hopstage;
  Program program;
  Buffer source("var a = f(1, 'b');");
  intern(program, source);
  try {
    ProgramMirror mirror(program);
    mirror.finish(0);
    const Verifier verifier(program);
    const Value said = mirror.read({reinterpret_cast<const char*>(data), size});
    mirror.finish(mirror.write(said));
    verifier.check_edits();
    Buffer form;
    write_json_form(program, form);
  } catch (const Error&) {  // a refusal is the right answer to most
  }
  return 0;
}
