// The tabs of the views.

import { byId } from "../shared/dom.js";

export class Tabs {
  /** The id of the open tab's panel, less its `-panel`. */
  current = "";
  #tabs;

  /**
   * @param {HTMLElement} list of buttons, each with `data-view`
   * @param {(view: string) => void} onPick
   */
  constructor(list, onPick) {
    const tabs = (this.#tabs = [...list.querySelectorAll("button")]);
    tabs.forEach((tab, index) => {
      tab.addEventListener("click", () => onPick(tab.dataset.view ?? ""));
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
  }

  /** @param {string} view any other name opens the first */
  show(view) {
    const open = this.#tabs.find((tab) => tab.dataset.view === view) ?? this.#tabs[0];
    this.current = open.dataset.view ?? "";
    for (const tab of this.#tabs) {
      Object.assign(tab, { ariaSelected: String(tab === open), tabIndex: tab === open ? 0 : -1 });
      byId(`${tab.dataset.view}-panel`).hidden = tab !== open;
    }
  }
}
