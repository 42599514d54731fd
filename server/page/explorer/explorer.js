// The page at `/`: puts the open program through the pipeline, and keeps the open view up to date.

import { isPassing, placeLabel, problemBox, problemOf } from "../shared/api.js";
import { byId, fill, make } from "../shared/dom.js";
import { changeAddress, readAddress } from "./address.js";
import { Drafts } from "./drafts.js";
import { EffectView } from "./effect_view.js";
import { GraphView } from "./graph_view.js";
import { MatchView } from "./match_view.js";
import { PipelineBar } from "./pipeline_bar.js";
import { Programs } from "./programs.js";
import { ResultView } from "./result_view.js";
import { RunsView } from "./runs_view.js";
import { ServerWatch } from "./server_watch.js";
import { SourcePane } from "./source_pane.js";
import { Tabs } from "./tabs.js";
import { Trial, inspect } from "./trial.js";
import { UsageView } from "./usage_view.js";

/**
 * @typedef {object} View
 * @property {(trial: Trial, isEdit: boolean, signal: AbortSignal) => Promise<void>} show
 *   draws nothing once `signal` is aborted
 * @property {() => void} [outdate] what it shows no longer answers to the page
 */

class Explorer {
  #source = new SourcePane({
    onEdit: () => this.#edited(),
    onCaret: (index) => this.#tabs.current === "tree" && this.#graph.selectAt(index),
  });
  #bar = new PipelineBar(() => {
    this.#programs.change({ pipeline: this.#bar.text });
    this.#compileSoon();
  });
  #tabs = new Tabs(byId("tabs"), (view) => this.#openView(view, "pushState"));
  #graph = new GraphView(this.#source.editor, () => this.#showAfresh("tree"));
  #match = new MatchView(this.#source, (rule) => {
    this.#programs.change({ rule });
    this.#compileSoon();
  });
  #runs = new RunsView((program) => {
    this.#programs.open(program);
    this.#openView("effect", "replaceState");
    byId("effect-tab").focus();
  });
  /** @type {Record<string, View>} those that show a trial */
  #views = {
    try: new ResultView(() => this.#showAfresh("try")),
    tree: this.#graph,
    effect: new EffectView((place) => this.#source.showPlace(place)),
    match: this.#match,
    use: new UsageView(),
  };
  #watch = new ServerWatch((server, isNews) => this.#serverAnswered(server, isNews));
  /** @type {import("./server_watch.js").Server | undefined} absent until it first answers */
  #server;
  /** @type {import("./trial.js").Input | undefined} absent until the server has seen the text */
  #input;
  /** @type {Trial | undefined} absent from a change until it is sent */
  #trial;
  /** @type {Set<string>} the views that have shown something of the program now open */
  #shown = new Set();
  /** Each is aborted when the work that it stands for is no longer wanted. */
  #compiling = new AbortController();
  #showing = new AbortController();
  #programs;

  /** @param {Drafts} drafts */
  constructor(drafts) {
    this.#programs = new Programs(drafts, this.#source.editor.text, {
      pipeline: () => this.#bar.text,
      onLeave: () => {
        this.#interrupt();
        this.#shown.clear();
        this.#input = undefined;
        this.#source.clear();
      },
      onOpen: ({ pipeline, rule }) => {
        this.#bar.text = pipeline;
        this.#match.rule = rule;
        this.#compile(this.#interrupt());
      },
    });
    addEventListener("hashchange", () => this.#followAddress());
    this.#followAddress();
  }

  #followAddress() {
    const { view, program } = readAddress();
    const open = this.#programs.current?.id;
    if (!open || (program && program !== open)) this.#programs.open(program, "replaceState");
    else changeAddress({ program: open }, "replaceState");
    this.#openView(view, "replaceState");
  }

  /**
   * @param {string} view
   * @param {"pushState" | "replaceState"} how
   */
  #openView(view, how) {
    this.#tabs.show(view);
    changeAddress({ view: this.#tabs.current }, how);
    this.#source.editor.mark("selection", []);
    this.#match.isOpen = this.#tabs.current === "match";
    this.#showView();
  }

  /**
   * @param {import("./server_watch.js").Server} server
   * @param {boolean} isNews it has just come back, or its stages have changed
   */
  #serverAnswered(server, isNews) {
    this.#server = server;
    if (isNews) this.#bar.stages = server.stages;
    const { id, problem } = this.#programs.current ?? {};
    if (id && problem && isPassing(problem)) this.#programs.open(id, "replaceState");
    else if (isNews || this.#trial?.wasCutOff) this.#compile(this.#interrupt());
    if (this.#tabs.current === "runs") this.#runs.refresh(server);
  }

  #edited() {
    const isFromRequest = Boolean(this.#input?.source && this.#input.release);
    this.#programs.retype(() => this.#source.editor.text, isFromRequest);
    this.#input = undefined;
    this.#compileSoon();
  }

  /** Stops all work on the program as it was, and dims what came of it. */
  #interrupt() {
    this.#compiling.abort();
    this.#trial = undefined;
    for (const name of Object.keys(this.#views)) this.#outdate(name);
    byId("problem").dataset.state = "stale";
    byId("views").ariaBusy = "true";
    return (this.#compiling = new AbortController()).signal;
  }

  /** After a pause in the typing, which is longer for a long program. */
  #compileSoon() {
    const signal = this.#interrupt();
    const pause = Math.min(700, 150 + (this.#programs.current?.body?.length ?? 0) / 1000);
    setTimeout(() => signal.aborted || this.#compile(signal), pause);
  }

  /** @param {AbortSignal} signal */
  async #compile(signal) {
    this.#programs.save();
    const program = this.#programs.current;
    if (!program) return;
    const isEdit = this.#shown.size > 0;
    const input = this.#input ?? (await inspect(program, signal));
    if (signal.aborted) return;
    if (!input.problem) this.#input = input;
    this.#source.show(input, program.run);
    if (!this.#server) return;
    const trial = (this.#trial = new Trial(
      input,
      this.#bar.text,
      this.#server,
      signal,
      program.run,
    ));
    this.#showView();
    const problem = await trial.problem();
    if (signal.aborted) return;
    this.#source.showProblem(problem, !isEdit);
    byId("problem").dataset.state = "current";
    if (!problem && this.#watch.isAway) this.#watch.ask();
    // An error of no stage, at a line, is the parser's: `highlight` would only repeat it.
    if (!problem?.line || problem.stage) await this.#source.colour(trial);
  }

  /** @param {string} name of the open view, whose settings have changed */
  #showAfresh(name) {
    this.#outdate(name);
    this.#showView();
  }

  /** @param {string} name of a view */
  #outdate(name) {
    const { dataset } = byId(`${name}-panel`);
    if (dataset.state !== "failed") dataset.state = "stale";
    fill(byId(`${name}-notice`), []);
    this.#views[name].outdate?.();
  }

  async #showView() {
    const name = this.#tabs.current;
    const trial = this.#trial;
    this.#showing.abort();
    this.#showing = new AbortController();
    if (!trial) return;
    const signal = AbortSignal.any([trial.signal, this.#showing.signal]);
    byId("views").ariaBusy = "true";
    if (name === "runs") await this.#runs.refresh(trial.server);
    else if (byId(`${name}-panel`).dataset.state !== "current")
      await this.#draw(name, trial, signal);
    if (!signal.aborted) byId("views").ariaBusy = "false";
  }

  /**
   * @param {string} name of a view
   * @param {Trial} trial
   * @param {AbortSignal} signal
   */
  async #draw(name, trial, signal) {
    let state = "current";
    let notice;
    try {
      await this.#views[name].show(trial, this.#shown.has(name), signal);
    } catch (error) {
      const problem = problemOf(error);
      const isUnderSource = (await trial.problem())?.code === problem.code;
      // While a line is half typed, the last good result stays, dimmed.
      state = isUnderSource && this.#shown.has(name) ? "stale" : "failed";
      if (!isUnderSource)
        notice = problemBox(problem, problem.line ? `${placeLabel(problem)} ` : "");
      else if (state === "failed")
        notice = make("p", "empty", "Nothing to show. The error is under the source.");
    }
    if (signal.aborted) return;
    if (state === "current") this.#shown.add(name);
    byId(`${name}-panel`).dataset.state = state;
    fill(byId(`${name}-notice`), [notice]);
  }
}

new Explorer(await Drafts.load());
