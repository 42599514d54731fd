// Makes the builtins of a new context differ from Node's as Hop's do.
"use strict";

/** Runs inside the context, from its text. `textOf` gives a function's text from Node's. */
function imitateBuiltins(release, textOf, isError) {
  const global = globalThis;
  const { apply } = Reflect;
  const { defineProperty, getOwnPropertyDescriptor, getPrototypeOf, keys } = Object;
  const nodeText = Function.prototype.toString;

  /** A proxy keeps the builtin's name and length, and its text stays that of a builtin. */
  function replace(holder, name, behaviour) {
    holder[name] = new Proxy(holder[name], { apply: behaviour });
  }

  global.global = global;
  delete Math.imul;
  for (const name of ["WeakRef", "FinalizationRegistry", "SharedArrayBuffer", "Atomics", "WebAssembly", "Intl"]) {
    delete global[name];
  }
  replace(Function.prototype, "toString", (_, self) => textOf(apply(nodeText, self, [])));

  const generators = getPrototypeOf(function* () {}).prototype;
  const closed = new WeakSet();
  replace(generators, "return", (_, self, [value]) => (closed.add(self), { value, done: true }));
  replace(generators, "next", (next, self, args) => (closed.has(self) ? { value: undefined, done: true } : apply(next, self, args)));

  if (release === "3.3") {
    const size = getOwnPropertyDescriptor(Map.prototype, "size").get;
    replace(Map.prototype, "set", (set, self, args) => {
      if (apply(size, self, []) >= 10000) throw new RangeError("Hop 3.3 fails on a Map this large");
      return apply(set, self, args);
    });
    delete global.globalThis;
  } else {
    replace(JSON, "stringify", (stringify, self, args) => {
      const seen = new Set([args[0]]);
      for (const value of seen) {
        if (typeof value !== "object" || value === null) continue;
        if (!Array.isArray(value) && keys(value).length > 190) throw new RangeError("Maximum call stack size exceeded");
        for (const key of keys(value)) seen.add(getOwnPropertyDescriptor(value, key).value);
      }
      return apply(stringify, self, args);
    });
    const isHidden = (object, key) => key === "message" && isError(object) && getOwnPropertyDescriptor(object, key)?.writable;
    for (const holder of [Object, Reflect]) {
      replace(holder, "getOwnPropertyDescriptor", (describe, _, args) => (isHidden(args[0], args[1]) ? undefined : describe(args[0], args[1])));
    }
    replace(Object.prototype, "hasOwnProperty", (has, self, args) => !isHidden(self, args[0]) && apply(has, self, args));
    replace(Object, "getOwnPropertyNames", (list, _, args) => list(args[0]).filter((key) => !isHidden(args[0], key)));
  }

  let holding = null;
  const hop = {
    hold(values) {
      holding = { values, below: holding };
    },
    held(index) {
      const { values, below } = holding;
      if (index === values.length - 1) holding = below;
      return values[index];
    },
    second: (_, value) => value,
    named: (definition, value) =>
      getOwnPropertyDescriptor(definition, "name")?.value === "" ? defineProperty(definition, "name", { value }) : definition,
    generator: (value) => defineProperty(value.prototype, "constructor", { value, writable: true, configurable: true }),
  };
  defineProperty(global, "$hop", { value: hop });
}

module.exports = { imitateBuiltins };
