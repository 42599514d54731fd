// The pipeline being tried: a row of stages from `GET /stages`, and the options of one of them.

import { button, byId, fill, make } from "../shared/dom.js";
import { parseSettings, pipelineOf, spellSettings, stepsOf } from "./pipeline_text.js";

/**
 * @typedef {{name: string, default: string, summary: string, choices: string[]}} Option
 * @typedef {{name: string, summary: string, options: Option[], reports: string[],
 *   open_ended: boolean}} Stage
 * @typedef {import("./pipeline_text.js").Step} Step
 */

export class PipelineBar {
  /** @type {Step[]} */
  #steps = [];
  /** @type {Step | undefined} whose options are showing */
  #opened;
  #row = byId("steps");
  /** @type {Stage[]} */
  #stages = [];
  /** @type {Map<string, Step>} those that were taken out, which come back with their options */
  #removed = new Map();
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    byId("add-stage").addEventListener("click", () => {
      const stages = this.#stages;
      const unused = stages.find(({ name }) => !this.#steps.some((step) => step.name === name));
      this.#replace(this.#steps.length, (unused ?? stages[0])?.name ?? "identity");
    });
  }

  /** @param {Stage[]} stages */
  set stages(stages) {
    this.#stages = stages;
    // Someone may be typing in the options.
    this.#drawRow();
  }

  /** As it stands in a URL. */
  get text() {
    return pipelineOf(this.#steps);
  }

  set text(pipeline) {
    this.#steps = stepsOf(pipeline);
    this.#opened = undefined;
    this.#draw();
  }

  /**
   * @param {number} index
   * @param {string} [name] of the stage that takes that place, if any does
   */
  #replace(index, name) {
    const steps =
      name === undefined ? [] : [this.#removed.get(name) ?? { name, options: new Map() }];
    this.#removed.delete(name ?? "");
    for (const old of this.#steps.splice(index, 1, ...steps)) this.#removed.set(old.name, old);
    this.#draw();
    const focused = name === undefined ? Math.max(0, index - 1) : index;
    this.#row.children[focused]?.querySelector("select")?.focus();
    this.#onChange();
  }

  /** @param {Step} step */
  #stageOf(step) {
    return this.#stages.find(({ name }) => name === step.name);
  }

  #drawRow() {
    fill(
      this.#row,
      this.#steps.map((step, index) => this.#drawStep(step, index)),
    );
  }

  #draw() {
    this.#drawRow();
    const step = this.#steps.find((other) => other === this.#opened);
    const panel = fill(byId("options"), step ? this.#drawOptions(step) : []);
    panel.hidden = !step;
  }

  /**
   * @param {Step} step
   * @param {number} index
   */
  #drawStep(step, index) {
    const stage = this.#stageOf(step);
    const listed = stage ? this.#stages : [...this.#stages, { name: step.name, summary: "" }];
    const choices = listed.map(({ name, summary }) =>
      make("option", { value: name, title: summary }, name),
    );
    const select = make(
      "select",
      { ariaLabel: `Stage ${index + 1}`, title: stage?.summary ?? "" },
      ...choices,
    );
    select.value = step.name;
    select.addEventListener("change", () => this.#replace(index, select.value));

    const options = button(
      "options",
      () => {
        this.#opened = this.#opened === step ? undefined : step;
        this.#draw();
        this.#row.children[index].querySelector("button")?.focus();
      },
      step.options.size > 0 ? "step-options set" : "step-options",
    );
    Object.assign(options, {
      ariaLabel: `Options of ${step.name}`,
      ariaExpanded: String(step === this.#opened),
    });
    const remove = button("×", () => this.#replace(index));
    remove.ariaLabel = `Remove ${step.name}`;
    const hasOptions = stage?.open_ended || stage?.options[0] || step.options.size > 0;
    return make(
      "li",
      "",
      make("span", "step", select, hasOptions && options, this.#steps.length > 1 && remove),
    );
  }

  /** @param {Step} step */
  #drawOptions(step) {
    const stage = this.#stageOf(step);
    const known = stage?.options ?? [];
    const changed = () => {
      this.#row
        .querySelector("[aria-expanded=true]")
        ?.classList.toggle("set", step.options.size > 0);
      this.#onChange();
    };
    const fields = known.map(({ name, default: preset, summary, choices }) => {
      const control =
        choices.length > 0
          ? make(
              "select",
              "",
              ...choices.map((choice) => make("option", { value: choice }, choice)),
            )
          : make("input", { spellcheck: false });
      control.value = step.options.get(name) ?? preset;
      control.addEventListener("input", () => {
        if (control.value === preset) step.options.delete(name);
        else step.options.set(name, control.value);
        changed();
      });
      return make("label", "", make("code", "", name), control, make("span", "quiet", summary));
    });

    const others = () =>
      [...step.options].filter(([name]) => !known.some((option) => option.name === name));
    if (stage?.open_ended || others().length > 0) {
      const value = spellSettings(others()).join(";");
      const input = make("input", {
        value,
        placeholder: "name=value;name=value",
        spellcheck: false,
      });
      input.addEventListener("input", () => {
        for (const [name] of others()) step.options.delete(name);
        for (const [name, text] of parseSettings(input.value.split(";")))
          step.options.set(name, text);
        changed();
      });
      fields.push(
        make(
          "label",
          "",
          make("code", "", "any"),
          input,
          make("span", "quiet", "Given to the stage as they are"),
        ),
      );
    }
    return [make("p", "", make("b", "", step.name), " ", stage?.summary), ...fields];
  }
}
