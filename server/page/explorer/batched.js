// A long list, drawn a batch at a time.

import { button, make } from "../shared/dom.js";

/**
 * @template Item
 * @param {string} className
 * @param {Item[]} items
 * @param {number} firstBatch
 * @param {(item: Item) => HTMLElement} draw
 */
export function batched(className, items, firstBatch, draw) {
  const list = make("div", className, ...items.slice(0, firstBatch).map(draw));
  const label = () =>
    `Show more (${(items.length - list.childElementCount).toLocaleString("en")} left)`;
  const more = button(
    label(),
    () => {
      const shown = list.childElementCount;
      list.append(...items.slice(shown, shown + 1000).map(draw));
      more.textContent = label();
      more.hidden = list.childElementCount === items.length;
    },
    "more",
  );
  return make("div", "", list, items.length > firstBatch && more);
}
