// The page at `/`: holds the program and the pipeline, and keeps the open view up to date.

import { problemBox, problemOf, request, requestJson } from "../shared/api.js";
import { byId, fill, make } from "../shared/dom.js";
import { EffectView } from "./effect_view.js";
import { GraphView } from "./graph_view.js";
import { PipelineBar } from "./pipeline_bar.js";
import { ResultView } from "./result_view.js";
import { RunsView } from "./runs_view.js";
import { SourcePane } from "./source_pane.js";
import { Tabs } from "./tabs.js";
import { Trial, coloursOf, inspect } from "./trial.js";
import { UsageView } from "./usage_view.js";

/**
 * @typedef {import("./trial.js").Input} Input
 * @typedef {{show(trial: Trial, isEdit: boolean): Promise<void>}} View
 */

const FIRST_PIPELINE = "js2http+stats";
const DRAFT_KEY = "hopstage draft 1";

/**
 * What was last typed survives a reload, and the opening of a file or a run.
 * @param {{name: string, text: string, pipeline: string}} draft
 */
function saveDraft(draft) {
  try {
    sessionStorage.setItem(DRAFT_KEY, JSON.stringify(draft));
  } catch {
    // Storage is full or forbidden; the draft lasts as long as the page.
  }
}

/** @returns {Parameters<typeof saveDraft>[0] | null} */
function savedDraft() {
  try {
    return JSON.parse(sessionStorage.getItem(DRAFT_KEY) ?? "null");
  } catch {
    return null;
  }
}

class Explorer {
  #source = new SourcePane({
    onEdit: (text) => this.#edited(text),
    onCaret: (index) => this.#tabs.current === "tree" && this.#graph.selectAt(index),
  });
  #graph = new GraphView(this.#source.editor, () => this.#showAfresh("tree"));
  #tabs = new Tabs(byId("tabs"), () => this.#showView());
  #draft = savedDraft() ?? {
    name: "example.js",
    text: this.#source.editor.area.value,
    pipeline: FIRST_PIPELINE,
  };
  /** @type {Promise<Input> | undefined} absent while the draft has edits that were not sent */
  #input;
  /** @type {Trial | undefined} */
  #trial;
  /** @type {Map<string, Trial>} what each view last showed of the file now open */
  #shown = new Map();
  /** Counts changes, so that slow work can tell when it is no longer wanted. */
  #turn = 0;
  #name = "";
  #bar;
  /** @type {Record<string, View>} */
  #views;

  /**
   * @param {import("./usage_view.js").Server} server
   * @param {{stages: import("./pipeline_bar.js").Stage[], emit: string[]}} listing
   */
  constructor(server, { stages, emit }) {
    this.#bar = new PipelineBar(stages, () => {
      if (byId("back-to-draft").hidden)
        saveDraft(Object.assign(this.#draft, { pipeline: this.#bar.text }));
      this.#compileSoon();
    });
    this.#views = {
      try: new ResultView(emit, () => this.#showAfresh("try")),
      tree: this.#graph,
      effect: new EffectView((place) => this.#source.showPlace(place)),
      runs: new RunsView(server.lists_runs, (id) =>
        this.#openRun(id).catch((error) => this.#fail("runs", error)),
      ),
      use: new UsageView(server),
    };
    this.#acceptFiles();
    byId("back-to-draft").addEventListener("click", () => {
      this.#openDraft();
      this.#source.editor.area.focus();
    });
    this.#openDraft();
  }

  #acceptFiles() {
    /** @param {File | undefined} file */
    const take = (file) => {
      if (!file) return;
      byId("back-to-draft").hidden = false;
      this.#open(file.arrayBuffer().then((buffer) => inspect(file.name, new Uint8Array(buffer))));
    };
    const picker = byId("file-picker", HTMLInputElement);
    byId("open-file").addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      take(picker.files?.[0]);
      picker.value = "";
    });
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dropping", type === "dragover");
        if (type === "drop") take(event.dataTransfer.files[0]);
      });
    }
  }

  #openDraft() {
    const { name, text, pipeline } = this.#draft;
    byId("back-to-draft").hidden = true;
    this.#bar.text = pipeline;
    this.#open(inspect(name, new TextEncoder().encode(text)));
  }

  /** @param {string} id */
  async #openRun(id) {
    const run = await requestJson(`runs/${id}`);
    const kept = run.request_kept && (await (await request(`runs/${id}/request`)).arrayBuffer());
    const name = run.file || "input.js";
    const input = kept
      ? await inspect(name, new Uint8Array(kept))
      : { name, body: undefined, source: undefined };
    byId("back-to-draft").hidden = false;
    this.#bar.text = run.pipeline;
    this.#open(Promise.resolve(input), run);
    this.#tabs.open("effect");
    byId("effect-tab").focus();
  }

  /**
   * @param {Promise<Input>} input
   * @param {import("./trial.js").Run} [run]
   */
  #open(input, run) {
    this.#shown.clear();
    this.#input = input;
    this.#compile(this.#interrupt(), run);
  }

  /** @param {string} text */
  #edited(text) {
    const name = this.#name.replace(/\.(request|json)$/, ".js");
    saveDraft((this.#draft = { name, text, pipeline: this.#bar.text }));
    byId("back-to-draft").hidden = true;
    this.#input = undefined;
    this.#compileSoon();
  }

  #interrupt() {
    this.#trial?.abandon();
    this.#trial = undefined;
    byId("views").ariaBusy = "true";
    return ++this.#turn;
  }

  /** After a pause in the typing, which is longer for a long program. */
  #compileSoon() {
    const turn = this.#interrupt();
    const pause = Math.min(700, 150 + this.#source.editor.colours.text.length / 1000);
    setTimeout(() => turn === this.#turn && this.#compile(turn), pause);
  }

  /**
   * @param {number} turn
   * @param {import("./trial.js").Run} [recorded]
   */
  async #compile(turn, recorded) {
    const isEdit = this.#shown.size > 0;
    /** @type {import("../shared/api.js").Problem | undefined} */
    let problem;
    try {
      this.#input ??= inspect(this.#draft.name, new TextEncoder().encode(this.#draft.text));
      const input = await this.#input;
      if (turn !== this.#turn) return;
      this.#name = input.name;
      this.#source.show(input);
      this.#trial = new Trial(input, this.#bar.text, recorded);
      this.#showView();
      await this.#trial.succeeds();
    } catch (error) {
      problem = problemOf(error);
    }
    if (turn !== this.#turn) return;
    this.#source.showProblem(problem, !isEdit);
    if (!this.#trial) byId("views").ariaBusy = "false";
    // An error of no stage, at a line, is the parser's: `highlight` would only repeat it.
    else if (!problem?.line || problem.stage) await this.#colour(this.#trial);
  }

  /** @param {Trial} trial */
  async #colour({ input: { source }, signal }) {
    const { editor } = this.#source;
    if (source?.text !== editor.colours.text || editor.colours.isExact) return;
    editor.colour(await coloursOf(source, signal));
  }

  /** @param {string} name of the open view, whose settings have changed */
  #showAfresh(name) {
    this.#shown.delete(name);
    this.#showView();
  }

  async #showView() {
    const name = this.#tabs.current;
    const trial = this.#trial;
    if (name !== "tree") this.#source.editor.mark("selection", []);
    if (!trial) return;
    byId("views").ariaBusy = "true";
    try {
      if (this.#shown.get(name) !== trial || name === "runs") {
        await this.#views[name].show(trial, this.#shown.has(name));
        trial.signal.throwIfAborted();
        this.#shown.set(name, trial);
      }
      this.#setState(name, "current");
    } catch (error) {
      const cause = await trial.succeeds().then(() => undefined, problemOf);
      if (trial.signal.aborted) return;
      // While a line is half typed, the last good result stays, dimmed.
      if (cause?.code !== problemOf(error).code) this.#fail(name, error);
      else if (this.#shown.has(name)) this.#setState(name, "stale");
      else
        this.#setState(
          name,
          "failed",
          make("p", "empty", "The compile failed. Its error is under the source."),
        );
    }
    if (trial === this.#trial && name === this.#tabs.current) byId("views").ariaBusy = "false";
  }

  /**
   * @param {string} name
   * @param {unknown} error
   */
  #fail(name, error) {
    this.#setState(name, name === "runs" ? "current" : "failed", problemBox(problemOf(error)));
  }

  /**
   * @param {string} name of a view
   * @param {"current" | "stale" | "failed"} state
   * @param {HTMLElement} [notice]
   */
  #setState(name, state, notice) {
    byId(`${name}-panel`).dataset.state = state;
    fill(byId(`${name}-notice`), [notice]);
  }
}

Promise.all([requestJson("server"), requestJson("stages")]).then(
  ([server, listing]) => new Explorer(server, listing),
  (error) => fill(byId("problem"), [problemBox(problemOf(error))]),
);
