#include "schema/bindings/fresh_name.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>

#include "schema/source/characters.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage {
namespace {

constexpr std::string_view kKnownGlobals =
    "AbortController AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array "
    "BigUint64Array Blob Boolean Buffer DataView Date Error EvalError Event EventTarget "
    "FinalizationRegistry Float32Array Float64Array Function Infinity Int16Array Int32Array "
    "Int8Array Intl JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError "
    "Reflect RegExp Service Set SharedArrayBuffer String Symbol SyntaxError TextDecoder "
    "TextEncoder TypeError URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array "
    "Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly WebSocket Worker __dirname __filename "
    "atob btoa clearImmediate clearInterval clearTimeout console decodeURI decodeURIComponent "
    "document encodeURI encodeURIComponent escape eval exports fetch global globalThis hop "
    "isFinite isNaN localStorage location module navigator parseFloat parseInt performance "
    "process queueMicrotask require self setImmediate setInterval setTimeout structuredClone "
    "undefined unescape window ";

bool is_name_letter(unsigned char letter) { return parse::kAsciiNamePart[letter]; }

}  // namespace

bool is_known_global(std::string_view name) {
  static const std::unordered_set<std::string_view> known = [] {
    std::unordered_set<std::string_view> names;
    for (std::string_view rest = kKnownGlobals; !rest.empty();) {
      names.insert(rest.substr(0, rest.find(' ')));
      rest.remove_prefix(rest.find(' ') + 1);
    }
    return names;
  }();
  return known.contains(name);
}

bool is_declarable(std::string_view name) {
  if (name.empty() || parse::is_digit(name.front()) || !std::ranges::all_of(name, is_name_letter)) {
    return false;
  }
  // hopc reads `undefined` and `service` as words of its own.
  for (const std::string_view special : {"arguments", "await", "eval", "service", "undefined"}) {
    if (name == special) return false;
  }
  return word_kind(name) < TokenKind::word_implements;
}

Value fresh_name(Program& program, std::string_view hint) {
  std::string stem(hint);
  std::erase_if(stem, [](char letter) { return !is_name_letter(letter); });
  if (stem.empty() || parse::is_digit(stem.front())) stem.insert(0, "_");

  const auto spelling = [&](std::uint64_t number) {
    return number == 1 ? stem : stem + std::to_string(number);
  };
  const auto is_free = [&](std::uint64_t number) {
    const std::string name = spelling(number);
    return program.find_symbol(name) == Value() && is_declarable(name) && !is_known_global(name);
  };
  // Doubling, then halving, keeps many requests for one hint from taking quadratic time.
  std::uint64_t free = 1;
  while (!is_free(free)) free *= 2;
  for (std::uint64_t taken = free / 2; free - taken > 1;) {
    const std::uint64_t middle = taken + (free - taken) / 2;
    (is_free(middle) ? free : taken) = middle;
  }
  return program.symbol(spelling(free));
}

}  // namespace hopstage
