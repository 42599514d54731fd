// The traced program's text, with one call's definition, site and result marked in it.

import { CodeView } from "../shared/code_view.js";
import { Colours } from "../shared/colours.js";
import { byId, fill, make } from "../shared/dom.js";
import { SourceText } from "../shared/source_text.js";
import { ask, askJson } from "./trace_api.js";

/**
 * @typedef {import("./call_tree.js").Call} Call
 * @typedef {import("./call_tree.js").Position} Position
 */

/** @param {number} module */
async function load(module) {
  const response = await ask("source", { module });
  const source = new SourceText(new Uint8Array(await response.arrayBuffer()));
  // Text that only hopc can parse shows without colours.
  const { tokens } = await askJson("tokens", { module }).catch(() => ({ tokens: [] }));
  /** @type {Map<number, number>} from a call's position to its end, in bytes */
  const callEnds = new Map(await askJson("call-ends", { module }).catch(() => []));
  return { source, colours: Colours.of(source, tokens), callEnds };
}

export class TraceSource {
  #code = new CodeView(byId("source"));
  #picker = byId("module", HTMLSelectElement);
  /** @type {Map<number, ReturnType<typeof load>>} */
  #loaded = new Map();
  /** @type {Call | undefined} */
  #call;
  #turn = 0;

  /** @param {{file: string}[]} modules */
  constructor(modules) {
    fill(
      this.#picker,
      modules.map(({ file }) => make("option", "", file)),
    );
    this.#picker.hidden = modules.length < 2;
    fill(byId("module-name"), [modules[0]?.file]).hidden = modules.length >= 2;
    this.#picker.addEventListener("change", () =>
      this.show(this.#call, { module: this.#picker.selectedIndex }),
    );
  }

  /**
   * @param {Call | undefined} call
   * @param {{module: number, offset?: number} | undefined} [place] to bring into sight
   */
  async show(call, place = call?.returnedAt ?? call?.definition ?? call?.site) {
    const turn = ++this.#turn;
    const code = this.#code;
    this.#call = call;
    if (!place) return code.mark("call", []);
    const { module, offset } = place;
    const loading = this.#loaded.get(module) ?? load(module);
    this.#loaded.set(module, loading);
    const loaded = await loading;
    const { source, colours } = loaded;
    if (turn !== this.#turn) return;
    this.#picker.selectedIndex = module;
    byId("no-source").hidden = source.text !== "";
    if (code.colours.text !== source.text) code.show(source.text);
    code.colour(colours);
    code.mark("call", call && source.text ? this.#marksOf(call, module, loaded) : []);
    if (offset !== undefined) code.reveal(source.indexOf(offset));
  }

  /**
   * @param {Call} call
   * @param {number} module
   * @param {Awaited<ReturnType<typeof load>>} loaded
   */
  #marksOf(
    { definition, site, returnedAt, state, topLevel },
    module,
    { source, colours, callEnds },
  ) {
    /** @type {import("../shared/code_view.js").Mark[]} */
    const marks = [];
    /**
     * @param {Position | undefined} position
     * @param {string} kind
     */
    const point = (position, kind) => {
      if (position?.module !== module) return;
      const at = source.indexOf(position.offset);
      const end = callEnds.get(position.offset);
      const to = end === undefined ? colours.tokenAt(at).to : source.indexOf(end);
      marks.push({ kind, from: at, to });
    };
    // A module's own extent would be the whole text.
    if (definition?.module === module && !topLevel) {
      marks.push({
        kind: "extent",
        from: source.indexOf(definition.start),
        to: source.indexOf(definition.end),
      });
    }
    point(site, "site");
    point(returnedAt, state === "threw" ? "problem" : "token");
    return marks;
  }
}
