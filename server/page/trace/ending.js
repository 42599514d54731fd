// States what went wrong in the run, if something did, with links to the calls behind it.

import { button, byId, fill, make } from "../shared/dom.js";
import { counted } from "../shared/format.js";

/**
 * @typedef {{text: string, links: [string, import("./call_tree.js").Call | undefined][]}} Ending
 */

/**
 * @param {import("./trace_api.js").Summary} summary
 * @returns {Ending | undefined}
 */
function endingOf({ stack, nonterm: { reason, cycle, loop, unfinished } }) {
  const innermost = stack.frames[0]?.call;
  /** @type {Ending["links"][number]} */
  const cycleStart = ["Where the cycle begins", cycle?.frames[0].call];
  if (stack.error) {
    return {
      text: `Uncaught ${stack.error}`,
      links:
        reason === "overflow"
          ? [cycleStart, ["The call that threw", innermost]]
          : [["The call that threw", innermost]],
    };
  }
  if (stack.reason === "killed" && cycle) {
    return {
      text: `The run was interrupted in a cycle of calls, after ${counted(cycle.turns, "turn")}.`,
      links: [cycleStart],
    };
  }
  if (stack.reason === "killed") {
    const text = loop
      ? `The run was interrupted in a loop, after at least ${counted(loop.turns, "turn")}.`
      : "The run was interrupted.";
    return {
      text,
      links: [
        loop
          ? ["The call that loops", loop.call]
          : ["The last call that had not ended", unfinished?.[0]],
      ],
    };
  }
  if (stack.reason === "exited") {
    return {
      text: "The program exited during a call.",
      links: [["The call that exited", innermost]],
    };
  }
  if (reason !== "waiting") return undefined;
  return {
    text: "The program ended while a call was still waiting.",
    links: [["The call that waits", unfinished?.[0]]],
  };
}

/**
 * @param {import("./trace_api.js").Summary} summary
 * @param {(id: number) => unknown} showCall
 * @returns {number | undefined} the call to open the page on
 */
export function showEnding(summary, showCall) {
  const ending = endingOf(summary);
  if (!ending) return undefined;
  const links = ending.links.map(
    ([label, call]) => call && button(label, () => showCall(call.id), "link"),
  );
  fill(byId("ending"), [make("p", "", ending.text), ...links]).hidden = false;
  return ending.links[0][1]?.id;
}
