// A second reader of trace files, written from docs/trace-format.md alone. It keeps that page
// honest, and lets the benchmark cost the same calls in Hat's old node sizes.
import assert from "node:assert/strict";

const NAMES = `result callee enter throw close made yield pause resume output uncaught end stop module
  string double bigint symbol object function literal state same set forget
  read write assign await promise settle resolve cause name turns recording longer`.split(/\s+/);
const CONSTANTS = [undefined, null, false, true, Symbol("hole"), Symbol("getter"), Symbol("unknown"), "length"];

function adler32(bytes) {
  let [low, high] = [1, 0];
  for (const byte of bytes) high = (high + (low = (low + byte) % 65521)) % 65521;
  return high * 65536 + low;
}

/**
 * Calls `onFinish` with each call that returns or throws: { definition, site, receiver, args,
 * result, occurrence }. Objects are { id }. Gives the definitions and each record's count.
 */
export function decodeTrace(bytes, onFinish) {
  assert.equal(bytes.toString("latin1", 0, 8), "\x89HAT\r\n\x1a\n");
  assert.ok([1, 2].includes(bytes.readUInt32LE(8)));
  const things = [...CONSTANTS];
  const definitions = [undefined];
  const [variables, assigned] = [[], []];
  const paused = new Map();
  const stack = [];
  const counts = {};
  let calls = 0;
  let at = 16;

  function number() {
    let sum = 0;
    for (let scale = 1; ; scale *= 128) {
      sum += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return sum;
    }
  }
  function value() {
    const code = number();
    if (code % 2 === 0) return code / 2;
    if (code % 4 === 1) return things[code >> 2];
    return code % 8 === 3 ? things[things.length - 1 - (code >> 3)] : -1 - (code >> 3);
  }
  function text() {
    const head = number();
    if (head % 2 === 1) number();
    return String.fromCharCode(...Array.from({ length: head >> 1 }, number));
  }
  const values = () => Array.from({ length: number() }, value);
  const valueAt = (occurrence) => (occurrence[1] === "literal" ? occurrence[2] : value());
  const push = (call) => stack.push({ ...call, id: ++calls });
  const finish = (result, occurrence) => onFinish({ ...stack.pop(), result, occurrence });
  const pause = () => paused.set(stack.at(-1).id, stack.pop());
  const access = (variable) => (value(), variable.once || number());
  const define = (thing = { id: things.length }) => things.push(thing);

  const readers = {
    call(head) {
      const caller = stack.at(-1);
      const site = caller.definition.sites[head >> 2];
      const receiver = !site.receiver ? undefined : head & 2 ? caller.receiver : value();
      const args = site.spread ? values() : (site.arguments ?? []).map(valueAt);
      push({ definition: site.lastCallee, site, receiver, args });
    },
    return(head) {
      const occurrence = stack.at(-1).definition.results[head >> 2];
      finish(valueAt(occurrence), occurrence);
    },
    result: () => finish(value()),
    callee: () => (stack.at(-1).definition = stack.at(-1).site.lastCallee = definitions[number()]),
    enter: () => push({ definition: definitions[number()], receiver: value(), args: values() }),
    throw: () => (number(), finish(value())),
    close: () => stack.pop(),
    made: () => (value(), pause()),
    yield: () => (value(), pause()),
    pause,
    resume: () => stack.push(paused.get(calls - number())),
    output: () => (number(), text()),
    uncaught: value,
    end() {},
    stop: number,
    module() {
      const [table, source] = [number(), number()];
      const added = JSON.parse(bytes.toString("utf8", at, at + table));
      definitions.push(...added.functions);
      for (const [variable] of added.assignments ?? []) assigned.push(added.variables[variable]);
      variables.push(...(added.variables ?? []));
      at += table + source;
    },
    string: () => define(text()),
    double: () => define(bytes.readDoubleLE((at += 8) - 8)),
    bigint: () => (text(), define()),
    symbol: () => (text(), define()),
    object: () => define(),
    function: () => (number(), value(), define()),
    literal: () => (number(), define()),
    state: () => (value(), values()),
    same: value,
    set: () => (value(), value(), value()),
    forget() {},
    read: () => access(variables[number()]),
    write: () => access(assigned[number()]),
    assign: number,
    await: () => (value(), pause()),
    promise: () => (value(), number()),
    settle: () => (value(), value(), number()),
    resolve: () => (number(), number()),
    cause: value,
    name: () => (text(), define()),
    turns: () => Array.from({ length: 2 * number() }, number),
    recording: number,
    longer: () => define([value(), number()][0]),
  };

  while (at < bytes.length) {
    const end = at + 12 + bytes.readUInt32LE(at);
    assert.equal(bytes.readInt32LE(at + 4), ~bytes.readInt32LE(at));
    assert.equal(bytes.readUInt32LE(at + 8), adler32(bytes.subarray(at + 12, end)));
    for (at += 12; at < end; ) {
      const head = number();
      const name = head % 2 === 0 ? "call" : head % 4 === 1 ? "return" : NAMES[head >> 2];
      counts[name] = (counts[name] ?? 0) + 1;
      readers[name](head);
    }
    assert.equal(at, end);
  }
  return { definitions, counts };
}
