// The pipeline being tried: a row of stages from `GET /stages`, and the options of one of them.

import { button, byId, fill, make } from "../shared/dom.js";

/**
 * @typedef {{name: string, default: string, summary: string, choices: string[]}} Option
 * @typedef {{name: string, summary: string, options: Option[], open_ended: boolean}} Stage
 * @typedef {{name: string, options: Map<string, string>}} Step
 */

/** @param {string} text */
function encode(text) {
  return encodeURIComponent(text).replace(
    /['()*!]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
}

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // A run that failed for its `%` can still be opened.
  }
}

/**
 * @param {string[]} settings each `name=value`, or a flag's name
 * @returns {[string, string][]}
 */
function parseSettings(settings) {
  return settings.filter(Boolean).map((setting) => {
    const [name, ...value] = setting.split("=");
    return [decode(name), value.length > 0 ? decode(value.join("=")) : "true"];
  });
}

/** @param {Iterable<[string, string]>} options */
function spellSettings(options) {
  return [...options].map(([name, value]) => `${encode(name)}=${encode(value)}`);
}

export class PipelineBar {
  /** @type {Step[]} */
  #steps = [];
  /** @type {Step | undefined} whose options are showing */
  #opened;
  #row = byId("steps");
  #stages;
  #onChange;

  /**
   * @param {Stage[]} stages
   * @param {() => void} onChange
   */
  constructor(stages, onChange) {
    this.#stages = stages;
    this.#onChange = onChange;
    const add = byId("add-stage");
    add.addEventListener("click", () => {
      const unused = stages.find(({ name }) => !this.#steps.some((step) => step.name === name));
      this.#steps.push({ name: (unused ?? stages[0]).name, options: new Map() });
      this.#changed(this.#steps.length - 1);
    });
  }

  /** As it stands in a URL. */
  get text() {
    return this.#steps
      .map(({ name, options }) => [encode(name), ...spellSettings(options)].join(";"))
      .join("+");
  }

  set text(pipeline) {
    this.#steps = pipeline.split("+").map((step) => {
      const [name, ...settings] = step.split(";");
      return { name: decode(name), options: new Map(parseSettings(settings)) };
    });
    this.#opened = undefined;
    this.#draw();
  }

  /** @param {number} focused the step that has the focus afterwards */
  #changed(focused) {
    this.#draw();
    this.#row.children[focused]?.querySelector("select")?.focus();
    this.#onChange();
  }

  /** @param {Step} step */
  #stageOf(step) {
    return this.#stages.find(({ name }) => name === step.name);
  }

  #draw() {
    fill(
      this.#row,
      this.#steps.map((step, index) => this.#drawStep(step, index)),
    );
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
    select.addEventListener("change", () => {
      this.#steps[index] = { name: select.value, options: new Map() };
      this.#changed(index);
    });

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
    const remove = button("×", () => {
      this.#steps.splice(index, 1);
      this.#changed(Math.max(0, index - 1));
    });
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
