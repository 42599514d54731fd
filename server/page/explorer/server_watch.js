// Keeps asking the server for its stages, and says so while it does not answer.

import { problemOf, requestJson } from "../shared/api.js";
import { button, byId, fill } from "../shared/dom.js";

/**
 * @typedef {object} Server as `GET /server` and `GET /stages` give it
 * @property {string} url
 * @property {boolean} token
 * @property {boolean} lists_runs
 * @property {import("./pipeline_bar.js").Stage[]} stages
 * @property {string[]} emit
 */

const PAUSE_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 20_000;

export class ServerWatch {
  isAway = false;
  /** @type {Server | undefined} */
  #server;
  /** The last answer as text; empty once the server has gone, since it may come back as another. */
  #listing = "";
  /** Each request with a wrong token makes the browser ask for another, so those wait for a click. */
  #isRefused = false;
  #isAsking = false;
  #onAnswer;

  /** @param {(server: Server, isNews: boolean) => void} onAnswer */
  constructor(onAnswer) {
    this.#onAnswer = onAnswer;
    const routinely = () => document.hidden || this.#isRefused || this.ask();
    setInterval(routinely, PAUSE_MILLISECONDS);
    document.addEventListener("visibilitychange", routinely);
    this.ask();
  }

  async ask() {
    if (this.#isAsking) return;
    this.#isAsking = true;
    const options = { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) };
    const before = this.#listing;
    try {
      const listing = await requestJson("stages?watch", options);
      const text = JSON.stringify(listing);
      if (text !== before) this.#server = { ...(await requestJson("server", options)), ...listing };
      this.#listing = text;
      this.#tell(undefined);
    } catch (error) {
      // One that is only slow may be busy with the page's own compile, which must not start again.
      if (!options.signal.aborted) this.#listing = "";
      this.#tell(problemOf(error));
    }
    this.#isAsking = false;
    if (this.#server && !this.isAway) this.#onAnswer(this.#server, this.#listing !== before);
  }

  /** @param {import("../shared/api.js").Problem | undefined} problem */
  #tell(problem) {
    this.#isRefused = problem?.code === "unauthorized";
    this.isAway = document.body.classList.toggle("server-away", Boolean(problem));
    const notice = byId("connection");
    const text = this.#isRefused
      ? "The server wants another token. "
      : problem && `${problem.detail} The page goes on when it is back.`;
    // A screen reader would say it again each time.
    if (notice.firstChild?.textContent === text) return;
    fill(notice, [text, this.#isRefused && button("Sign in", () => this.ask())]);
  }
}
