// The Effect view: for each stage its time, changes, messages and reports.

import { Failure, address, placeLabel, problemBox, problemOf, request } from "../shared/api.js";
import { batched } from "./batched.js";
import { countsOf, drawDiff, hunksByStage } from "./diff.js";
import { button, byId, fill, make } from "../shared/dom.js";
import { clipped, counted, duration } from "../shared/format.js";

/**
 * @typedef {import("./trial.js").Run} Run
 * @typedef {import("./trial.js").Report} Report
 */

const MOST_REPORT_TEXT = 100_000;
// The timings that are no stage's.
const OWN_STEPS = new Map([
  ["intern", "read"],
  ["lift", "lift"],
  ["lower", "lower"],
  ["extern", "answer"],
]);

/**
 * @param {string} path
 * @param {Report} report
 */
async function reportBody(path, report) {
  if (report.content_type.startsWith("text/html")) {
    const frame = make("iframe", { title: `The report ${report.name}` });
    frame.sandbox.add("allow-scripts");
    return Object.assign(frame, { src: address(path) });
  }
  try {
    return make("pre", "", clipped(await (await request(path)).text(), MOST_REPORT_TEXT));
  } catch (error) {
    return problemBox(problemOf(error));
  }
}

export class EffectView {
  #host = byId("effect");
  /** @type {Map<string, boolean>} which reports the user has opened or closed */
  #opened = new Map([["html", true]]);
  #showPlace;

  /** @param {(place: import("../shared/api.js").Place) => void} showPlace */
  constructor(showPlace) {
    this.#showPlace = showPlace;
  }

  /**
   * @param {import("./trial.js").Trial} trial
   * @param {boolean} _isEdit
   * @param {AbortSignal} signal
   */
  async show(trial, _isEdit, signal) {
    const [run, diffs] = await Promise.all([
      trial.run(),
      trial.text("changes").then(hunksByStage, problemOf),
    ]);
    signal.throwIfAborted();
    const steps = run.timings.filter(({ name }) => !OWN_STEPS.has(name));
    if (run.error && steps.length === 0) throw new Failure(run.error);
    const cards = [...new Set(steps.map(({ name }) => name))].map((name) => {
      const times = steps.filter((step) => step.name === name).map((step) => step.milliseconds);
      return this.#drawStage(
        run,
        name,
        times,
        diffs instanceof Map ? (diffs.get(name) ?? []) : undefined,
      );
    });
    const parts = run.timings
      .filter(({ name }) => OWN_STEPS.has(name))
      .map(({ name, milliseconds }) => `${duration(milliseconds)} to ${OWN_STEPS.get(name)}`);
    const own = new Intl.ListFormat("en-GB").format(parts);
    fill(this.#host, [
      ...cards,
      !(diffs instanceof Map) && make("p", "quiet", `The changes cannot be shown: ${diffs.detail}`),
      make("p", "quiet", `${duration(run.milliseconds)} in all, of which ${own}.`),
    ]);
  }

  /**
   * A stage that the pipeline names twice has one card.
   * @param {Run} run
   * @param {string} name
   * @param {number[]} times
   * @param {import("./diff.js").Line[][] | undefined} hunks
   */
  #drawStage(run, name, times, hunks) {
    const messages = run.messages.filter(({ stage }) => stage === name);
    return make(
      "section",
      { className: "card", ariaLabel: name },
      make(
        "header",
        "",
        make("h3", "", name, times.length > 1 && ` ×${times.length}`),
        ...(hunks ? countsOf(hunks) : []),
        messages.length > 0 && make("span", "quiet", counted(messages.length, "message")),
        make("span", "quiet time", times.map(duration).join(" + ")),
      ),
      hunks && drawDiff(hunks),
      messages[0] &&
        batched("messages", messages, 10, (message) => this.#drawMessage(message, run)),
      ...run.reports
        .filter(({ stage }) => stage === name)
        .map((report) => this.#drawReport(run, report)),
    );
  }

  /**
   * @param {import("./trial.js").Message} message
   * @param {Run} run
   */
  #drawMessage(message, run) {
    const label = placeLabel(message);
    const place =
      message.line && message.file === run.file
        ? button(`${message.line}:${message.column}`, () => this.#showPlace(message), "link")
        : label && make("span", "quiet", label);
    return make("p", "", place, make("span", "", clipped(message.text, 2000)));
  }

  /**
   * @param {Run} run
   * @param {Report} report
   */
  #drawReport(run, report) {
    const path = `runs/${run.id}/${encodeURIComponent(report.name)}`;
    const link = make("a", { href: address(path), target: "_blank" }, "Open in a tab");
    const facts = make("span", "quiet", "report");
    const details = make(
      "details",
      "report",
      make("summary", "", make("b", "", report.name), facts, link),
    );
    details.addEventListener("toggle", () => this.#opened.set(report.name, details.open));
    const load = async () => details.append(await reportBody(path, report));
    details.addEventListener("toggle", load, { once: true });
    details.open = this.#opened.get(report.name) ?? false;
    return details;
  }
}
