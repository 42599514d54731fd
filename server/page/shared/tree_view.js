// A collapsible tree that draws only the rows in sight, for graphs and for calls.

import { make, update } from "./dom.js";

/**
 * @template Item
 * @typedef {object} Row
 * @property {Item} item
 * @property {Row<Item> | undefined} parent
 * @property {number} depth
 * @property {boolean} open
 * @property {Row<Item>[] | undefined} children absent until it is first opened
 */

/**
 * @template Item
 * @typedef {object} Model
 * @property {(item: Item) => boolean} hasChildren
 * @property {(item: Item) => Item[] | Promise<Item[]>} children
 * @property {(item: Item) => import("./dom.js").Child[]} draw
 * @property {(item: Item) => void} selected by the user
 * @property {(row: Row<Item>) => (() => unknown) | undefined} action for Enter, and for a click
 *   on an element of class `follow`
 */

// The same as in tree_view.css.
const ROW_HEIGHT = 24;
const SPARE_ROWS = 8;
// Deep in a tree, the indentation that all rows in sight share is dropped, this much at a time.
const OUTDENT_STEP = 8;

/** @template Item */
export class TreeView {
  /** @type {Row<Item>[]} */
  roots = [];
  /** @type {Row<Item> | undefined} */
  current;
  /** @type {Row<Item>[]} those under open rows, in order */
  #rows = [];
  /** @type {Map<Row<Item>, HTMLElement>} */
  #drawn = new Map();
  #sheet = make("div", { className: "tree-sheet", role: "none" });
  #host;
  #model;

  /**
   * @param {HTMLElement} host
   * @param {Model<Item>} model
   */
  constructor(host, model) {
    this.#host = Object.assign(host, { role: "tree", tabIndex: 0 });
    this.#model = model;
    host.append(this.#sheet);
    host.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(host);
    host.addEventListener("keydown", (event) => this.#press(event));
    host.addEventListener("click", (event) => this.#click(event));
  }

  /**
   * Gives a row, or the tree itself, new children. They show after `refresh` or `select`.
   * @param {Row<Item> | undefined} parent
   * @param {Item[]} items
   */
  adopt(parent, items) {
    const depth = parent ? parent.depth + 1 : 0;
    const known = new Map((parent ? parent.children : this.roots)?.map((row) => [row.item, row]));
    const rows = items.map(
      (item) => known.get(item) ?? { item, parent, depth, open: false, children: undefined },
    );
    if (parent) parent.children = rows;
    else this.roots = rows;
    return rows;
  }

  refresh() {
    this.#rows = [];
    const pending = [...this.roots].reverse();
    for (let row; (row = pending.pop());) {
      this.#rows.push(row);
      const children = (row.open && row.children) || [];
      for (let index = children.length - 1; index >= 0; index--) pending.push(children[index]);
    }
    if (this.current && !this.#rows.includes(this.current)) this.current = undefined;
    this.#sheet.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    this.#draw();
  }

  /**
   * Opens the way to a row, and brings it into sight.
   * @param {Row<Item>} row
   */
  select(row) {
    for (let above = row.parent; above; above = above.parent) above.open = true;
    this.current = row;
    this.refresh();
    this.#scrollTo(row, this.#host.clientHeight / 3);
  }

  /** @param {Row<Item>} row */
  async toggle(row) {
    if (!this.#model.hasChildren(row.item)) return;
    row.open = !row.open;
    if (!row.children) {
      const items = await this.#model.children(row.item);
      if (!row.children) this.adopt(row, items);
    }
    this.refresh();
  }

  /** For when the model would draw the same items differently. */
  redraw() {
    this.#drawn.clear();
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.#host;
    const top = Math.floor(scrollTop / ROW_HEIGHT);
    const bottom = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT);
    const first = Math.max(0, top - SPARE_ROWS);
    const rows = this.#rows.slice(first, bottom + SPARE_ROWS);
    const shallowest = Math.min(...this.#rows.slice(top, bottom).map((row) => row.depth));
    const outdent = isFinite(shallowest) ? shallowest - (shallowest % OUTDENT_STEP) : 0;
    const drawn = rows.map((row, index) => this.#drawRow(row, first + index, outdent));
    this.#drawn = new Map(rows.map((row, index) => [row, drawn[index]]));
    update(this.#sheet, drawn);
    this.#sheet.style.paddingTop = `${first * ROW_HEIGHT}px`;
    const active = drawn.find((element) => element.ariaSelected === "true");
    if (active) this.#host.setAttribute("aria-activedescendant", active.id);
    else this.#host.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {Row<Item>} row
   * @param {number} index
   * @param {number} outdent
   */
  #drawRow(row, index, outdent) {
    const element =
      this.#drawn.get(row) ??
      make(
        "div",
        { className: "tree-row", role: "treeitem" },
        make("span", "twisty"),
        ...this.#model.draw(row.item),
      );
    const attributes = {
      id: `${this.#host.id}-${index}`,
      "data-index": index,
      "aria-level": row.depth + 1,
      "aria-selected": row === this.current,
      ...(this.#model.hasChildren(row.item) && { "aria-expanded": row.open }),
    };
    for (const [name, value] of Object.entries(attributes)) {
      if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
    }
    element.style.setProperty("--depth", String(Math.max(0, row.depth - outdent)));
    return element;
  }

  /**
   * @param {Row<Item>} row
   * @param {number} margin to leave around it, if it is out of sight
   */
  #scrollTo(row, margin) {
    const host = this.#host;
    const top = this.#rows.indexOf(row) * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT - host.clientHeight;
    if (top < host.scrollTop) host.scrollTop = top - margin;
    else if (lowest > host.scrollTop) host.scrollTop = lowest + margin;
    this.#draw();
    const twisty = host.querySelector("[aria-selected=true] > .twisty");
    const left = (twisty?.getBoundingClientRect().left ?? 0) - host.getBoundingClientRect().left;
    if (left < 0 || left > host.clientWidth * 0.6) host.scrollLeft += left - host.clientWidth / 4;
  }

  /** @param {Row<Item> | undefined} row */
  #moveTo(row) {
    if (!row) return;
    this.current = row;
    this.#scrollTo(row, 0);
    this.#model.selected(row.item);
  }

  /** @param {MouseEvent} event */
  #click({ target, detail }) {
    if (!(target instanceof HTMLElement)) return;
    const element = target.closest(".tree-row");
    if (!(element instanceof HTMLElement)) return;
    const row = this.#rows[Number(element.dataset.index)];
    this.#moveTo(row);
    if (target.closest(".follow")) this.#model.action(row)?.();
    else if (target.matches(".twisty") || detail === 2) this.toggle(row);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const rows = this.#rows;
    const row = this.current;
    const page = Math.floor(this.#host.clientHeight / ROW_HEIGHT);
    /** @type {Record<string, number | undefined>} */
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
    /** @param {number} distance */
    const move = (distance) => {
      const index = (row ? rows.indexOf(row) : -1) + distance;
      this.#moveTo(rows[Math.max(0, Math.min(rows.length - 1, index))]);
    };
    if (step !== undefined) move(step);
    else if (!row) return;
    else if (event.key === "ArrowRight") row.open ? move(1) : this.toggle(row);
    else if (event.key === "ArrowLeft") row.open ? this.toggle(row) : this.#moveTo(row.parent);
    else if (event.key === "Enter") (this.#model.action(row) ?? (() => this.toggle(row)))();
    else if (event.key === " ") this.toggle(row);
    else return;
    event.preventDefault();
  }
}
