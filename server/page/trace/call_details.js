// The selected call's places and values. Any part of a value opens where it stands.

import { placeLabel } from "../shared/api.js";
import { button, byId, fill, make } from "../shared/dom.js";
import { askJson } from "./trace_api.js";

/**
 * @typedef {import("./call_tree.js").Call} Call
 * @typedef {import("./call_tree.js").Position} Position
 * @typedef {{name: string, path: string, value: string, opens: boolean}} Part
 */

/** @param {Position} position */
export function shortLabel(position) {
  return placeLabel({ ...position, file: position.file?.split("/").pop() });
}

/**
 * @param {number} call
 * @param {Part} part
 */
function drawPart(call, { name, path, value, opens }) {
  const line = [make("span", "part-name", name), make("span", "part-value", value)];
  if (!opens && !value.includes("…")) return make("div", "part", make("div", "", ...line));
  const members = make("div", "members");
  const part = make("details", "part", make("summary", "", ...line), members);
  part.addEventListener("toggle", async () => {
    if (!part.open || members.hasChildNodes()) return;
    /** @type {{value: string, members: Part[], cut: boolean}} */
    const opened = await askJson("part", { call, path });
    if (opened.members.length === 0) line[1].textContent = opened.value;
    fill(members, [
      ...opened.members.map((member) => drawPart(call, member)),
      opened.cut && make("p", "quiet", "… and more, which was not recorded"),
    ]);
  });
  return part;
}

/**
 * @param {Part} part one of a call's own
 * @param {Call} call
 */
function titleOf({ name }, { state }) {
  if (name === "result" && state === "threw") return "threw";
  return /^\d+$/.test(name) ? `argument ${name}` : name;
}

/**
 * @param {{call: Call, parts: Part[]}} shown
 * @param {(position: Position) => unknown} showPlace
 * @param {() => unknown} blame
 */
export function showDetails({ call, parts }, showPlace, blame) {
  /** @param {Position | undefined} position */
  const link = (position) =>
    position?.line
      ? button(shortLabel(position), () => showPlace(position), "link")
      : position && placeLabel(position);
  /** @type {[string, import("../shared/dom.js").Child][]} */
  const fields = [
    ["called at", link(call.site)],
    ["defined at", link(call.definition)],
    ["ended at", link(call.returnedAt)],
    ["printed", call.printed],
    ["not known", call.gaps?.join("; ")],
  ];
  const rows = fields.map(
    ([name, value]) => value && make("div", "", make("dt", "", name), make("dd", "", value)),
  );
  const facts = make("span", "quiet", ` call ${call.id}${call.trusted ? ", trusted" : ""}`);
  fill(byId("call-details"), [
    make(
      "header",
      "",
      make("h3", "", call.function || "<function>", facts),
      !call.trusted && button("This is wrong: detect from here", blame),
    ),
    make("dl", "fields", ...rows),
    make(
      "div",
      "parts",
      ...parts.map((part) => drawPart(call.id, { ...part, name: titleOf(part, call) })),
    ),
  ]);
}
