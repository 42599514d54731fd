// Algorithmic debugging: shows the server's next question, and keeps the answers given so far.

import { shortLabel } from "./call_details.js";
import { drawEquation } from "./call_tree.js";
import { button, byId, fill, make } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { askJson } from "./trace_api.js";

/**
 * @typedef {import("./call_tree.js").Call} Call
 * @typedef {{text: string, calls: Call[], modules: {file: string, call: number}[]}} Paragraph
 * @typedef {{root: number, answers: [number, string][]}} Session
 */

const ANSWERS = ["right", "wrong", "skip", "trust"];
/** @type {Record<string, string | undefined>} as on the command line */
const KEYS = { y: "right", n: "wrong", s: "skip", t: "trust", u: "undo" };

export class DetectPanel {
  /** @type {Session[]} the present one last; Undo goes back into those that were left */
  #sessions = [{ root: 0, answers: [] }];
  /** @type {Call | undefined} */
  #question;
  #host = byId("detect");
  #storageKey;
  #showCall;
  #showAnswers;

  /**
   * @param {string} edition of the trace: answers about another run mean nothing
   * @param {(id: number) => unknown} showCall
   * @param {(answers: Map<number, string>) => void} showAnswers
   */
  constructor(edition, showCall, showAnswers) {
    this.#storageKey = `answers ${location.pathname} ${edition}`;
    this.#showCall = showCall;
    this.#showAnswers = showAnswers;
    for (const answer of ANSWERS) {
      // The second click of a double one may come after the next question, which nobody has read.
      byId(answer).addEventListener("click", ({ detail }) => {
        if (!this.#question || detail > 1) return;
        this.#answerWith([...this.#session.answers, [this.#question.id, answer]]);
      });
    }
    byId("undo").addEventListener("click", () => {
      const { answers } = this.#session;
      if (answers.length > 0) this.#answerWith(answers.slice(0, -1));
      else this.#ask(this.#sessions.slice(0, -1));
    });
    byId("restart").addEventListener("click", ({ detail }) => detail > 1 || this.start(0));
    addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey, repeat }) => {
      const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
      const id = KEYS[key];
      if (id && !(isTyping || ctrlKey || metaKey || altKey || repeat)) byId(id).click();
    });
  }

  /**
   * Goes on with the answers from before a reload, if there are any.
   * @param {number} [firstShown] the call to show otherwise, in place of the first question's
   */
  resume(firstShown) {
    const saved = sessionStorage.getItem(this.#storageKey);
    return saved ? this.#ask(JSON.parse(saved)) : this.#ask(this.#sessions, firstShown);
  }

  /** @param {number} root a call that is wrong, or 0 for the whole run */
  start(root) {
    return this.#ask([...this.#sessions, { root, answers: [] }]);
  }

  get #session() {
    return this.#sessions[this.#sessions.length - 1];
  }

  /** @param {Session["answers"]} answers */
  #answerWith(answers) {
    return this.#ask([...this.#sessions.slice(0, -1), { root: this.#session.root, answers }]);
  }

  /**
   * @param {Session[]} sessions
   * @param {number} [shown]
   */
  async #ask(sessions, shown) {
    // A second press must not answer a question that nobody has seen yet.
    if (this.#host.ariaBusy === "true") return;
    this.#host.ariaBusy = "true";
    try {
      const { root, answers } = sessions[sessions.length - 1];
      const step = await askJson(
        "detect",
        { root },
        { method: "POST", body: JSON.stringify(answers) },
      );
      this.#sessions = sessions;
      this.#question = step.question;
      if (this.#canUndo()) sessionStorage.setItem(this.#storageKey, JSON.stringify(sessions));
      else sessionStorage.removeItem(this.#storageKey);
      fill(
        byId("finding"),
        step.question ? this.#drawQuestion(step) : this.#drawVerdict(step.verdict),
      );
      this.#enableButtons();
      this.#showAnswers(new Map([[root, "wrong"], ...answers]));
      const id = shown ?? (step.question ?? step.verdict.call)?.id;
      if (id) await this.#showCall(id);
    } finally {
      this.#host.ariaBusy = "false";
    }
  }

  #canUndo() {
    return this.#sessions.length > 1 || this.#session.answers.length > 0;
  }

  #enableButtons() {
    const { root, answers } = this.#session;
    const hadFocus = this.#host.contains(document.activeElement);
    for (const answer of ANSWERS) byId(answer).hidden = !this.#question;
    byId("undo", HTMLButtonElement).disabled = !this.#canUndo();
    byId("restart").hidden = answers.length === 0 && root === 0;
    const usable = "button:enabled:not([hidden])";
    if (hadFocus && !document.activeElement?.matches(usable)) {
      /** @type {HTMLElement | null} */ (this.#host.querySelector(`.answers ${usable}`))?.focus();
    }
  }

  /** @param {Call} call */
  #link(call) {
    return fill(
      button("", () => this.#showCall(call.id), "link"),
      [drawEquation(call)],
    );
  }

  /** @param {{question: Call, suspects: number}} step */
  #drawQuestion({ question, suspects }) {
    const left = make("span", "quiet", ` ${counted(suspects, "suspect")} left`);
    const { definition, site, gaps = [] } = question;
    const places = [
      definition && `defined at ${shortLabel(definition)}`,
      site && `called at ${shortLabel(site)}`,
    ];
    return [
      make("h3", "", "Is this right?", left),
      this.#link(question),
      make("p", "quiet", places.filter(Boolean).join(", ")),
      ...gaps.map((gap) => make("p", "doubt", `Not all is known: ${gap}.`)),
    ];
  }

  /** @param {{paragraphs: Paragraph[]}} verdict */
  #drawVerdict({ paragraphs }) {
    return paragraphs.flatMap(({ text, calls, modules }, index) => [
      index === 0 ? make("h3", "", text) : make("p", index === 1 ? "quiet" : "doubt", text),
      ...calls.map((call) => this.#link(call)),
      ...modules.map(({ file, call }) => button(file, () => this.#showCall(call), "link")),
    ]);
  }
}
