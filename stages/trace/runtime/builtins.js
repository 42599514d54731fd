// What each of the standard functions changes, apart from what its callbacks do and how far a
// regular expression has got. They go by identity, so an alias or a computed name makes no difference.

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {any} host the global object
 */
function createBuiltins(inspector, host) {
  const NOTHING = 1;
  const LENGTH = 2;
  const RECEIVER = 3;
  const LOCKS = 4;
  const DEFINES = 5;
  const ASSIGNS = 6;
  const effects = inspector.weakTable();

  /** @param {any} holder @param {number} effect @param {string} [names] or else all that are left */
  function declare(holder, effect, names) {
    if (!holder) return;
    (names ? names.split(" ") : Object.getOwnPropertyNames(holder)).forEach(function (name) {
      const method = inspector.peek(holder, name);
      if (typeof method === "function" && effects.get(method) === undefined) effects.set(method, effect);
    });
  }

  /** @param {string} name */
  function prototypeOf(name) {
    return host[name] && host[name].prototype;
  }

  /** @param {any} collection */
  function declareIterator(collection) {
    const iterate = inspector.peek(collection, Symbol.iterator);
    if (typeof iterate === "function") declare(iterate.call(collection), NOTHING, "next");
  }

  declare(host, NOTHING,
    "Array ArrayBuffer BigInt Boolean DataView Date Error Map Number Object Promise RangeError RegExp Set " +
    "String Symbol SyntaxError TypeError WeakMap WeakSet Float32Array Float64Array Int8Array Int16Array " +
    "Int32Array Uint8Array Uint16Array Uint32Array decodeURI decodeURIComponent encodeURI " +
    "encodeURIComponent escape isFinite isNaN parseFloat parseInt unescape");
  "Array ArrayBuffer BigInt Date JSON Math Number Promise String Symbol console".split(" ").forEach(function (name) {
    declare(host[name], NOTHING);
  });
  // What some of these change is in no snapshot, or is read again at every use.
  "Boolean DataView Error Number Promise String Symbol WeakMap WeakSet".split(" ").forEach(function (name) {
    declare(prototypeOf(name), NOTHING);
  });
  const typedArrays = inspector.prototypeOf(Float64Array.prototype);
  if (typedArrays !== Object.prototype) declare(typedArrays, NOTHING);
  declare(Error, NOTHING, "captureStackTrace");
  declare(Function.prototype, NOTHING, "bind toString");
  declare(RegExp.prototype, NOTHING, "exec test toString");
  [[], "", new Map(), host.Set && new Set()].forEach(declareIterator);

  declare(Object.prototype, NOTHING, "hasOwnProperty isPrototypeOf propertyIsEnumerable toString valueOf");
  declare(Object, NOTHING,
    "create entries fromEntries getOwnPropertyDescriptor getOwnPropertyDescriptors getOwnPropertyNames " +
    "getOwnPropertySymbols getPrototypeOf groupBy hasOwn is isExtensible isFrozen isSealed keys values");
  declare(Object, LOCKS, "freeze preventExtensions seal");
  declare(Object, DEFINES, "defineProperties defineProperty");
  declare(Object, ASSIGNS, "assign");
  declare(host.Reflect, NOTHING, "getOwnPropertyDescriptor getPrototypeOf has isExtensible ownKeys");

  declare(Array.prototype, LENGTH, "pop push");
  ["Array", "Date", "Map", "Set"].forEach(function (name) {
    const holder = prototypeOf(name);
    if (!holder) return;
    declare(holder, NOTHING,
      "at concat entries every filter find findIndex findLast findLastIndex flat flatMap forEach get has " +
      "includes indexOf join keys lastIndexOf map reduce reduceRight slice some toReversed toSorted " +
      "toSpliced toString valueOf values with");
    Object.getOwnPropertyNames(holder).forEach(function (key) {
      const onlyReads = name === "Date" && key.slice(0, 3) !== "set";
      declare(holder, onlyReads ? NOTHING : RECEIVER, key);
    });
  });
  return {
    NOTHING: NOTHING,
    LENGTH: LENGTH,
    /** This one and those above it act on their first argument. */
    LOCKS: LOCKS,
    ASSIGNS: ASSIGNS,
    effects: effects,
  };
}

module.exports = { createBuiltins };
