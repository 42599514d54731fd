// The part of the page's address after `#`: the open view, and the open program, as in
// `#effect/run/ID` or `#tree/draft/ID`. It holds no pipeline, so a link can run none on a draft.

/** @typedef {{view: string, program: string}} Address `program` is `run/ID`, `draft/ID` or empty */

/** @returns {Address} */
export function readAddress() {
  const [view, ...program] = location.hash.slice(1).split("/");
  return { view, program: program.join("/") };
}

/** @param {Address} address */
export function linkTo({ view, program }) {
  return `#${view}/${program}`;
}

/**
 * @param {Partial<Address>} changes
 * @param {"pushState" | "replaceState"} how the first lets Back undo it
 */
export function changeAddress(changes, how) {
  const link = linkTo({ ...readAddress(), ...changes });
  // A bare fragment would keep credentials that were typed into the address, which is refused.
  if (link !== location.hash) history[how](null, "", new URL(link, document.URL));
}
