// Answers `detect` as somebody would who knows what each function should do, and nothing else.
//
// A call is right if the unmutated code, started in the very state that the call started in, gives
// the same equation. To get that state, the run is replayed with the mutation in force until the
// call starts, and not after. The answer comes only from comparing the two equations as text, so
// an effect that an equation leaves out is one that the oracle misses too.
import assert from "node:assert/strict";
import { view } from "../../support/traced_programs.mjs";

/** Values are shown whole, as a person can open any part of one. */
export const WIDTH = 1_000_000;

// Objects are numbered as they are met, which says nothing about them.
const unnumbered = (equation) => equation.replace(/#\d+/g, "#");

/** Leaves the switch planted, for the replays. */
export function oracleFor(project, mutation) {
  project.plant(mutation, `PLANTED ? (${mutation.mutated}) : (${mutation.original})`);
  const marks = view("observe", project.trace({ turns: Infinity, marked: true }), "markTurn", "--limit", 1e9).calls;
  // The calls of the plain run that come before each turn: not the marks, nor their module.
  const callsBefore = marks.map(({ id }, turn) => id - turn - 2);
  const replays = new Map();
  return (question) => {
    const turns = callsBefore.filter((count) => count < question.id).length;
    if (!replays.has(turns)) replays.set(turns, project.trace({ turns }));
    const { call } = view("show", replays.get(turns), question.id, "--width", WIDTH);
    assert.equal(call.function, question.function, "the replay has reached the same call");
    return unnumbered(call.equation) === unnumbered(question.equation) ? "y" : "n";
  };
}
