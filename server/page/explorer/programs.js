// Which program is open: a draft, a file or a run. Edits go into a draft, and never over another.

import { bytesIn, problemOf, request, requestJson } from "../shared/api.js";
import { byId, fill, make } from "../shared/dom.js";
import { changeAddress } from "./address.js";
import { newId } from "./drafts.js";

/**
 * @typedef {import("./drafts.js").Draft} Draft
 * @typedef {Draft & {run?: import("./trial.js").Run, problem?: import("../shared/api.js").Problem}} Program
 *   with `problem` if it could not be opened
 */

const EXAMPLE = "draft/example";
const FIRST_PIPELINE = "js2http+stats";

/** @param {Program} program */
function labelOf({ name, run, edited }) {
  /** @param {number | string} time */
  const at = (time) => {
    const isToday = new Date(time).toDateString() === new Date().toDateString();
    return new Date(time).toLocaleString([], {
      timeStyle: "short",
      dateStyle: isToday ? undefined : "short",
    });
  };
  if (run) return `${name} · run at ${at(run.time)}`;
  return edited ? `${name} · edited ${at(edited)}` : name;
}

export class Programs {
  /** @type {Program | undefined} absent while one is being opened; its `id` is its address */
  current;
  /** Whether `current` has changes that `save` has not been given. */
  #isChanged = false;
  /** @type {(() => string) | undefined} gives the text, if that is among them */
  #typed;
  #turn = 0;
  #list = byId("program", HTMLSelectElement);
  #drafts;
  #example;
  #listeners;

  /**
   * @param {import("./drafts.js").Drafts} drafts
   * @param {string} example
   * @param {{onLeave: () => void, onOpen: (program: Program) => void, pipeline: () => string}} listeners
   */
  constructor(drafts, example, listeners) {
    this.#drafts = drafts;
    this.#example = new TextEncoder().encode(example);
    this.#listeners = listeners;
    this.#list.addEventListener("change", () => this.open(this.#list.value));
    byId("discard").addEventListener("click", () => this.#discard());
    this.#acceptFiles();
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("beforeunload", (event) => {
      this.save();
      if (!drafts.areSafe) event.preventDefault();
    });
  }

  /**
   * @param {string} id empty for the draft that was edited last
   * @param {"pushState" | "replaceState"} how
   */
  open(id, how = "pushState") {
    return this.#switchTo(id || this.#newestFirst()[0].id, how, (found) => this.#find(found));
  }

  /** @param {Partial<Pick<Draft, "pipeline" | "rule">>} settings */
  change(settings) {
    if (this.current?.run) this.#copy();
    if (!this.current || this.current.problem) return;
    Object.assign(this.current, settings, { edited: Date.now() });
    this.#isChanged = true;
  }

  /**
   * @param {() => string} text asked for only when it is saved
   * @param {boolean} isFromRequest the text is a request's source, and the request must stay
   */
  retype(text, isFromRequest) {
    if (isFromRequest) this.#copy(this.current?.name.replace(/\.(request|json)$/, ".js"));
    this.change({});
    this.#typed = text;
  }

  /** Brings `current` up to date, and has the browser keep it. */
  save() {
    const draft = this.current;
    if (!draft || !this.#isChanged) return;
    if (this.#typed) draft.body = new TextEncoder().encode(this.#typed());
    this.#typed = undefined;
    this.#isChanged = false;
    const warning = byId("unsaved");
    this.#drafts.save(draft).then(
      () => this.#drafts.areSafe && fill(warning, []),
      (error) => {
        const reason = error?.message || error?.name;
        fill(warning, [
          `The browser cannot keep ${draft.name}, so a reload would lose it: ${reason}`,
        ]);
      },
    );
    this.#draw();
  }

  /** @param {string} [name] */
  #copy(name) {
    if (!this.current) return;
    this.save();
    const { body, pipeline, rule } = this.current;
    const id = `draft/${newId()}`;
    this.current = { id, name: name ?? this.current.name, body, pipeline, rule, edited: 0 };
    changeAddress({ program: id }, "pushState");
  }

  /**
   * @param {string} id
   * @param {"pushState" | "replaceState"} how
   * @param {(id: string) => Promise<Program>} load
   */
  async #switchTo(id, how, load) {
    const turn = ++this.#turn;
    this.save();
    this.current = undefined;
    this.#listeners.onLeave();
    changeAddress({ program: id }, how);
    const program = await load(id).catch((error) => this.#missing(id, problemOf(error)));
    if (turn !== this.#turn) return;
    this.current = program;
    this.#draw();
    this.#listeners.onOpen(program);
  }

  /**
   * @param {string} id
   * @returns {Promise<Program>}
   */
  async #find(id) {
    const [, runId] = /^run\/([\w-][\w.-]*)$/.exec(id) ?? [];
    if (!runId) {
      const detail =
        "This browser has no such draft. A draft's address works only where it was typed.";
      return (
        this.#newestFirst().find((draft) => draft.id === id) ??
        this.#missing(id, { code: "unknown-draft", detail })
      );
    }
    const run = await requestJson(`runs/${runId}`);
    const body = run.request_kept
      ? await bytesIn(await request(`runs/${runId}/request`))
      : undefined;
    return { id, name: run.file || "input.js", body, pipeline: run.pipeline, edited: 0, run };
  }

  /**
   * @param {string} id
   * @param {import("../shared/api.js").Problem} problem
   * @returns {Program}
   */
  #missing(id, problem) {
    return { id, name: "Not found", body: undefined, pipeline: FIRST_PIPELINE, edited: 0, problem };
  }

  #newestFirst() {
    const { all } = this.#drafts;
    const example = {
      id: EXAMPLE,
      name: "example.js",
      body: this.#example,
      pipeline: FIRST_PIPELINE,
      edited: 0,
    };
    if (!all.has(EXAMPLE)) all.set(EXAMPLE, example);
    return [...all.values()].sort((one, other) => other.edited - one.edited);
  }

  #draw() {
    const { current } = this;
    if (!current) return;
    const others = this.#newestFirst().filter(({ id }) => id !== current.id);
    fill(
      this.#list,
      [current, ...others].map((program) =>
        make("option", { value: program.id }, labelOf(program)),
      ),
    );
    this.#list.title = current.name;
    byId("discard").hidden = !current.edited;
  }

  #discard() {
    const draft = this.current;
    if (!draft || !confirm(`Discard ${draft.name}, with its pipeline? This cannot be undone.`))
      return;
    this.current = this.#typed = undefined;
    this.#isChanged = false;
    this.#drafts.remove(draft);
    fill(byId("unsaved"), []);
    this.open("", "replaceState");
    this.#list.focus();
  }

  /** @param {File | undefined} file */
  async #openFile(file) {
    if (!file) return;
    const id = `draft/${newId()}`;
    const settings = { pipeline: this.#listeners.pipeline(), rule: this.current?.rule };
    await this.#switchTo(id, "pushState", async () => {
      const body = new Uint8Array(await file.arrayBuffer());
      // A file that was only looked at is still on its disk.
      for (const draft of this.#newestFirst()) if (!draft.edited) this.#drafts.remove(draft);
      return { id, name: file.name, body, ...settings, edited: 0 };
    });
    this.#isChanged ||= this.current?.id === id && !this.current.problem;
    this.save();
  }

  #acceptFiles() {
    const picker = byId("file-picker", HTMLInputElement);
    byId("open-file").addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      this.#openFile(picker.files?.[0]);
      picker.value = "";
    });
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dropping", type === "dragover");
        if (type === "drop") this.#openFile(event.dataTransfer.files[0]);
      });
    }
  }
}
