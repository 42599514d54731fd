// A callback takes an argument apart before its body can see it. These put the parts together again.

/** @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector */
function createPatterns(inspector) {
  const create = Object.create;
  const keysOf = Object.keys;

  return {
    /** @param {any[]} items @param {any[]} rest */
    elements: function (items, rest) {
      const all = inspector.list();
      for (let i = 0; i < items.length; i++) all[i] = items[i];
      for (let i = 0; i < rest.length; i++) all[items.length + i] = rest[i];
      return all;
    },

    /** @param {any[]} parts each key and its value in turn @param {any} [rest] */
    properties: function (parts, rest) {
      const all = create(null);
      for (let i = 0; i < parts.length; i += 2) all[parts[i]] = parts[i + 1];
      if (rest === undefined) return all;
      const keys = keysOf(rest);
      for (let i = 0; i < keys.length; i++) all[keys[i]] = inspector.peek(rest, keys[i]);
      return all;
    },
  };
}

module.exports = { createPatterns };
