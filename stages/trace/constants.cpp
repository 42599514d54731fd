#include "stages/trace/constants.hpp"

#include "schema/base/text.hpp"
#include "stages/trace/reader/format.hpp"
#include "stages/trace/rewrite/table.hpp"

namespace hopstage::trace {

std::vector<Constant> runtime_constants() {
  const auto head = [](Record record) { return 4.0 * static_cast<int>(record) + 3; };
  const auto shape = [](Shape kind) { return static_cast<double>(kind); };
  return {
      {"SIGNATURE", one_character_per_byte(kSignature)},
      {"VERSION", kVersion},
      {"FILE_HEADER", kFileHeaderSize},
      {"CHUNK_HEADER", kChunkHeaderSize},
      {"MARKER", kMarker},
      {"MOST_ARGUMENTS", kMostArguments},
      {"WRITE_SLOTS", kWriteSlots},

      {"RESULT", head(Record::result)},
      {"CALLEE", head(Record::callee)},
      {"ENTER", head(Record::enter)},
      {"THROW", head(Record::throw_)},
      {"CLOSE", head(Record::close)},
      {"MADE", head(Record::made)},
      {"YIELD", head(Record::yield)},
      {"PAUSE", head(Record::pause)},
      {"RESUME", head(Record::resume)},
      {"OUTPUT", head(Record::output)},
      {"UNCAUGHT", head(Record::uncaught)},
      {"END", head(Record::end)},
      {"STOP", head(Record::stop)},
      {"MODULE", head(Record::module)},
      {"STRING", head(Record::string)},
      {"DOUBLE", head(Record::double_)},
      {"BIGINT", head(Record::bigint)},
      {"SYMBOL", head(Record::symbol)},
      {"OBJECT", head(Record::object)},
      {"FUNCTION", head(Record::function)},
      {"LITERAL", head(Record::literal)},
      {"STATE", head(Record::state)},
      {"SAME", head(Record::same)},
      {"SET", head(Record::set)},
      {"FORGET", head(Record::forget)},
      {"READ", head(Record::read)},
      {"WRITE", head(Record::write)},
      {"ASSIGN", head(Record::assign)},
      {"AWAIT", head(Record::await)},
      {"PROMISE", head(Record::promise)},
      {"SETTLE", head(Record::settle)},
      {"RESOLVE", head(Record::resolve)},
      {"CAUSE", head(Record::cause)},
      {"NAME", head(Record::name)},
      {"TURNS", head(Record::turns)},
      {"RECORDING", head(Record::recording)},
      {"LONGER", head(Record::longer)},

      {"UNDEFINED", kUndefined},
      {"NULL", kNull},
      {"FALSE", kFalse},
      {"TRUE", kTrue},
      {"HOLE", kHole},
      {"ACCESSOR", kAccessor},
      {"UNKNOWN", kUnknown},
      {"LENGTH_KEY", kLength},
      {"FIRST_THING", kFirstThing},

      {"OPAQUE", shape(Shape::opaque)},
      {"PLAIN", shape(Shape::plain)},
      {"ARRAY", shape(Shape::array)},
      {"MAP", shape(Shape::map)},
      {"SET_SHAPE", shape(Shape::set)},
      {"ERROR", shape(Shape::error)},
      {"DATE", shape(Shape::date)},
      {"REGEXP", shape(Shape::regexp)},
      {"PROMISE_SHAPE", shape(Shape::promise)},
      {"PER_FIELD", kPerField},
  };
}

std::string one_character_per_byte(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) append_code_point(text, byte);
  return text;
}

}  // namespace hopstage::trace
