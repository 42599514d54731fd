// Private fields. Only their class can read them, so it reports each value that it gives them, and
// a copy is kept here for snapshots.

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./values.js").createValues>} values
 */
function createFields(inspector, values) {
  const MOST_FIELDS = 100;
  /** @type {{name: string, followed: boolean, code: number}[]} */
  const declared = inspector.list();
  /** For each object, the number and the value of each field in turn. */
  const copies = inspector.stampTable();

  return {
    /** @param {[string, boolean][]} added @returns {number} the number of the first */
    add: function (added) {
      const first = declared.length;
      for (let i = 0; i < added.length; i++) {
        declared[first + i] = { name: added[i][0], followed: added[i][1], code: 0 };
      }
      return first;
    },

    /** @param {object} object @returns {any[] | undefined} */
    of: function (object) {
      return declared.length === 0 ? undefined : copies.get(object);
    },

    /** @param {number} field @returns {number} the code of its name */
    keyOf: function (field) {
      return declared[field].code || (declared[field].code = values.name(declared[field].name));
    },

    /** @param {object} object @param {number} field @param {any} value @returns {any} what shows */
    store: function (object, field, value) {
      let own = copies.get(object);
      if (own === undefined) copies.set(object, (own = inspector.list()));
      let at = 0;
      while (at < own.length && own[at] !== field) at += 2;
      if (at === 2 * MOST_FIELDS) return values.unknown;
      own[at] = field;
      return (own[at + 1] = declared[field].followed ? value : values.unknown);
    },
  };
}

module.exports = { createFields };
