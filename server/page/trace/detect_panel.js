// Algorithmic debugging: shows the server's next question, and keeps the answers given so far.

import { requestJson } from "../shared/api.js";
import { drawEquation } from "./call_tree.js";
import { button, byId, fill, make } from "../shared/dom.js";
import { counted } from "../shared/format.js";

/**
 * @typedef {import("./call_tree.js").Call} Call
 * @typedef {{function: string, topLevel: boolean, call?: Call, right: Call[], unsure: Call[]}} Verdict
 * @typedef {{root: number, answers: [number, string][]}} Session
 */

const ANSWERS = ["right", "wrong", "skip", "trust"];
/** @type {Record<string, string | undefined>} as on the command line */
const KEYS = { y: "right", n: "wrong", s: "skip", t: "trust", u: "undo" };

export class DetectPanel {
  /** @type {Session} */
  #session = { root: 0, answers: [] };
  /** @type {Call | undefined} */
  #question;
  #host = byId("detect");
  #showCall;
  #showAnswers;

  /**
   * @param {(id: number) => unknown} showCall
   * @param {(answers: Map<number, string>) => void} showAnswers
   */
  constructor(showCall, showAnswers) {
    this.#showCall = showCall;
    this.#showAnswers = showAnswers;
    for (const answer of ANSWERS) {
      byId(answer).addEventListener("click", () => {
        const { root, answers } = this.#session;
        if (this.#question) this.#ask({ root, answers: [...answers, [this.#question.id, answer]] });
      });
    }
    byId("undo").addEventListener("click", () => {
      this.#ask({ ...this.#session, answers: this.#session.answers.slice(0, -1) });
    });
    byId("restart").addEventListener("click", () => this.start(0));
    addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey, repeat }) => {
      const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
      const id = KEYS[key];
      if (id && !(isTyping || ctrlKey || metaKey || altKey || repeat)) byId(id).click();
    });
  }

  /** @param {number} root a call that is wrong, or 0 for the whole run */
  start(root) {
    return this.#ask({ root, answers: [] });
  }

  /** @param {Session} session */
  async #ask(session) {
    // A second press must not answer a question that nobody has seen yet.
    if (this.#host.ariaBusy === "true") return;
    this.#host.ariaBusy = "true";
    try {
      const { root, answers } = session;
      const step = await requestJson(`detect?root=${root}`, {
        method: "POST",
        body: JSON.stringify(answers),
      });
      this.#session = session;
      this.#question = step.question;
      fill(
        byId("finding"),
        step.question ? this.#drawQuestion(step) : this.#drawVerdict(step.verdict),
      );
      this.#enableButtons();
      this.#showAnswers(new Map([[root, "wrong"], ...answers]));
      const call = step.question ?? step.verdict.call;
      if (call) await this.#showCall(call.id);
    } finally {
      this.#host.ariaBusy = "false";
    }
  }

  #enableButtons() {
    const { root, answers } = this.#session;
    const hadFocus = this.#host.contains(document.activeElement);
    for (const answer of ANSWERS) byId(answer).hidden = !this.#question;
    byId("undo", HTMLButtonElement).disabled = answers.length === 0;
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
    return [make("h3", "", "Is this right?", left), this.#link(question)];
  }

  /** @param {Verdict} verdict */
  #drawVerdict({ function: name, topLevel, call, right, unsure }) {
    /**
     * @param {string} heading
     * @param {Call[]} calls
     */
    const list = (heading, calls) =>
      calls.length > 0 ? [make("p", "quiet", heading), ...calls.map((one) => this.#link(one))] : [];
    const skipped = list("It may instead be in a call that you skipped:", unsure);
    if (topLevel || !call) {
      return [
        make(
          "h3",
          "",
          `No call was wrong, so a fault is in the top level of ${name}, or in trusted code`,
        ),
        ...skipped,
      ];
    }
    return [
      make("h3", "", "The fault is in ", make("code", "badge bad", name || "<function>")),
      ...list(
        right.length > 0 ? "This call is wrong:" : "This call is wrong, and no call under it is:",
        [call],
      ),
      ...list("Though these calls under it are right:", right),
      ...skipped,
    ];
  }
}
