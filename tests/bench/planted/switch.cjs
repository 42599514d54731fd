// In a replay the mutated expression reads `PLANTED ? mutated : original`. It is the mutated one
// the first PLANTED_TURNS times. A getter is the one kind of call that the trace does not number.
const last = Number(process.env.PLANTED_TURNS);
let turns = 0;
Object.defineProperty(globalThis, "PLANTED", {
  get() {
    globalThis.markTurn?.(turns);
    return ++turns <= last;
  },
});
