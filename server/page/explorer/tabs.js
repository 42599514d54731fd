// The tabs of the views. The address names the open one, so that Back and reloading keep it.

import { byId } from "../shared/dom.js";

export class Tabs {
  /** The id of the open tab's panel, less its `-panel`. */
  current = "";
  #tabs;

  /**
   * @param {HTMLElement} list of buttons, each with `data-view`
   * @param {() => void} onChange
   */
  constructor(list, onChange) {
    const tabs = (this.#tabs = [...list.querySelectorAll("button")]);
    this.onChange = onChange;
    tabs.forEach((tab, index) => {
      tab.addEventListener("click", () => this.open(tab.dataset.view ?? ""));
      tab.addEventListener("keydown", ({ key }) => {
        const next = {
          ArrowRight: index + 1 - tabs.length,
          ArrowLeft: index - 1,
          Home: 0,
          End: -1,
        }[key];
        if (next === undefined) return;
        tabs.at(next)?.focus();
        tabs.at(next)?.click();
      });
    });
    addEventListener("hashchange", () => {
      const before = this.current;
      this.#follow();
      if (this.current !== before) onChange();
    });
    this.#follow();
  }

  /** @param {string} view */
  open(view) {
    if (view === this.current) return;
    location.hash = view;
    this.#follow();
    this.onChange();
  }

  #follow() {
    const open =
      this.#tabs.find((tab) => `#${tab.dataset.view}` === location.hash) ?? this.#tabs[0];
    this.current = open.dataset.view ?? "";
    for (const tab of this.#tabs) {
      Object.assign(tab, { ariaSelected: String(tab === open), tabIndex: tab === open ? 0 : -1 });
      byId(`${tab.dataset.view}-panel`).hidden = tab !== open;
    }
  }
}
