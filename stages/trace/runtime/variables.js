// What traced code reports about variables: the values of those that belong to a function around
// it, and which assignment one of its own has last had.

const { ASSIGN, READ, WRITE } = require("hopstage:constants");

/**
 * @typedef {import("./frames.js").Frame} Frame
 * @typedef {{firstVariable: number, firstAssignment: number}} Module
 * @typedef {object} Variable
 * @property {boolean} once Whether a reader knows which call has it.
 * @property {boolean} constant
 * @property {number} last The assignment that was last recorded.
 * @property {number} stamp The calls and changes until then.
 */

/** @param {import("./runtime.js").Parts} parts */
function createVariables(parts) {
  const log = parts.log;
  const stack = parts.stack;
  /** @type {Variable[]} */
  const variables = parts.inspector.list();
  /** By assignment. @type {Variable[]} */
  const targets = parts.inspector.list();
  let changes = 0;
  let assigner = 0;

  /**
   * @param {number} head @param {number} number @param {Variable} variable
   * @param {number} owner @param {any} value
   */
  function record(head, number, variable, owner, value) {
    const slot = number * 5 + 2500;
    if (typeof value === "object" && value !== null) stack.hold(parts.values.meetAt(value, slot));
    const code = stack.encode(value, slot, null);
    const at = log.putValue(log.put(log.begin(head), number), code);
    log.end = variable.once ? at : log.put(at, stack.calls - owner);
  }

  /** @param {number} number @param {number} bit @param {number} owner @param {any} value
   * @param {Frame} frame */
  function readFirst(number, bit, owner, value, frame) {
    if (!stack.reach(frame)) return;
    const variable = variables[number];
    const isCode = typeof value === "function" && variable.constant && !parts.snapshots.hasState(value, number);
    if (!isCode) record(READ, number, variable, owner, value);
    frame.seen = frame.seen | bit;
  }

  return {
    /** @param {{once?: boolean, fixed?: boolean}[]} added @param {number[][]} assignments */
    add: function (added, assignments) {
      const firsts = { variable: variables.length, assignment: targets.length };
      for (let i = 0; i < added.length; i++) {
        const once = added[i].once === true;
        const constant = once && added[i].fixed === true;
        variables[firsts.variable + i] = { once: once, constant: constant, last: -1, stamp: 0 };
      }
      for (let i = 0; i < assignments.length; i++) {
        targets[firsts.assignment + i] = variables[firsts.variable + assignments[i][0]];
      }
      return firsts;
    },

    /** For code that has no frame of its own. */
    running: function () {
      return stack.top;
    },

    /**
     * Once is enough for each time that a call is on the stack, as inner functions report their writes.
     * @this {Module} @param {number} variable @param {number} bit
     * @param {number} owner the call that has the variable @param {any} value @param {Frame} frame
     */
    read: function (variable, bit, owner, value, frame) {
      if ((frame.seen & bit) === 0) readFirst(this.firstVariable + variable, bit, owner, value, frame);
      return value;
    },

    /** @this {Module} @param {number} assignment @param {number} bit @param {number} owner
     * @param {any} value @param {Frame} frame */
    writes: function (assignment, bit, owner, value, frame) {
      if (!stack.reach(frame)) return value;
      const number = this.firstAssignment + assignment;
      record(WRITE, number, targets[number], owner, value);
      targets[number].last = -1;
      frame.seen = frame.seen | bit;
      return value;
    },

    /** @this {Module} @param {number} assignment @param {any} result @param {Frame} frame */
    assigns: function (assignment, result, frame) {
      const number = this.firstAssignment + assignment;
      const variable = targets[number];
      const isRepeat = variable.last === number && assigner === frame.number;
      // A loop that makes no call and takes one path says nothing new after its second turn.
      if ((isRepeat && variable.stamp === stack.calls + changes) || !stack.reach(frame)) return result;
      log.end = log.put(log.begin(ASSIGN), number);
      if (!isRepeat) changes++;
      assigner = frame.number;
      variable.last = number;
      variable.stamp = stack.calls + changes;
      return result;
    },
  };
}

module.exports = { createVariables };
