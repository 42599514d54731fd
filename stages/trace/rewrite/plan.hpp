// What is to be recorded, decided before anything changes: the table is written from this plan,
// and the tree is rewritten by it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "schema/graph/program.hpp"
#include "stages/instrument/runtime.hpp"

namespace hopstage::trace {

// One record must fit the slack at the end of the runtime's buffer.
inline constexpr std::size_t kMostArguments = 1000;
// The runtime remembers this many properties that were assigned lately.
inline constexpr std::size_t kWriteSlots = 256;

enum class Form : std::uint8_t { call, method, computed, super_method, new_, super };

struct PlannedSite {
  Node call;
  Node whole;  // the call, or the optional chain that it ends
  Form form;
  Node callee;  // without parentheses
  bool spreads;
};

// An expression whose value a `return` may give: `c ? a : b` has two.
struct Leaf {
  Node value;
  Node holder;
  Field field;
};

// The function or class that another is written in.
struct Container {
  std::uint32_t index = 0;
  bool is_class = false;
};

struct PlannedClass {
  Node node;
  Container outer;
};

// A private field of a class's instances.
struct PlannedField {
  std::string_view name;
  bool followed = true;  // every assignment to it is reported
};

struct PlannedLoop {
  Node node;
  std::uint32_t function;
};

// What a loop, a spread or a pattern steps through.
struct PlannedIteration {
  Field field;
  std::string text;  // for the error, if it is not iterable
};

struct PlannedFunction {
  Node node;  // the program itself, for the first
  std::string name;
  std::string key;
  std::string_view kind;
  bool anonymous = false;
  std::uint32_t named_around = 0;  // itself, or the nearest function around it that has a name
  Container outer;
  Node member;  // the method, getter or setter that it is the function of
  bool trusted = false;
  bool runs_early = false;  // before its module's top level, in a cycle of imports
  bool uses_this = false;
  bool uses_arguments = false;
  bool declares_arguments = false;  // a variable of that name
  bool has_finally = false;
  bool pauses = false;  // it can leave the stack and come back
  std::vector<PlannedSite> sites;
  std::vector<Leaf> leaves;  // reaching the end of the body counts as one more

  // Whether `arguments` is sure to be its own. hopc puts an async body in another function.
  bool has_arguments() const {
    return !node.is(Class::J2SArrow) && !is_async() && !declares_arguments;
  }
  bool is_async() const { return node.has(Field::async) && node.flag(Field::async); }
  bool is_generator() const { return node.has(Field::generator) && node.flag(Field::generator); }
};

// What to do at a node, on the way up from its children.
enum class Action : std::uint8_t {
  none,
  function,
  call,
  chained_call,  // its result is the start of another call's callee
  write,
  field,  // the declaration of a private one
  write_field,
  opaque,  // may change objects in ways that are not followed
  literal,
  return_,
  throw_,
  catch_,
  yield,
  finally,
  for_await,
  with,
};

inline bool is_call(Action action) {
  return action == Action::call || action == Action::chained_call;
}

// Parameters' defaults and class fields run without a frame of their own.
enum class Place : std::uint8_t { unrecorded, unframed, framed };

struct Step {
  Action action = Action::none;
  Place place = Place::unrecorded;
  bool iterates = false;       // it is in `Plan::iterations`
  bool disposes = false;       // it is the block or the loop of an `await using`
  std::uint32_t function = 0;  // the one that it is in, or is
  std::uint32_t number = 0;    // of a site or a field; of a return's first leaf
  std::uint32_t count = 0;     // of a return's leaves; for a chained call, the next call's id
  std::uint32_t nesting = 0;   // how many operands deep it is in its function: see Locals
  std::uint32_t loop = 0;      // 1 + its number, if it is one
};

struct Plan {
  std::vector<PlannedFunction> functions;
  std::vector<PlannedClass> classes;
  std::vector<PlannedField> fields;
  std::vector<PlannedLoop> loops;
  std::unordered_map<NodeId, PlannedIteration> iterations;
  std::vector<Step> steps;       // by node id
  bool sees_collection = false;  // it names WeakRef or FinalizationRegistry
};

// `trust` holds shell patterns, with `|` between them.
Plan make_plan(Program& program, const Runtime& runtime, std::string_view trust,
               bool records_objects);

}  // namespace hopstage::trace
