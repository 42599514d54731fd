// What a highlighted page adds when scripts run: marking a name's occurrences, the hover card,
// search by name, and the theme switch. The links and the outline work without it.

(function () {
  "use strict";

  /**
   * A definition that search can find. A site lists those of all its pages in `hopstageIndex`.
   * @typedef {{anchor: string, kind: string, href: string, file?: string, text?: string}} Entry
   */

  const MAX_COMMENT_LINES = 8;
  const MAX_RESULTS = 50;

  const header = /** @type {HTMLElement} */ (document.querySelector("header"));
  const code = document.querySelector("main code");
  /** @type {Entry[] | undefined} */
  const siteIndex = Reflect.get(window, "hopstageIndex");
  const siteRoot = new URL(header.dataset.root || ".", siteIndex ? location.href : "file:///");

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {string} className
   * @param {...(Node | string)} children
   */
  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  // Hovering

  /** @type {Map<string, Element[]> | undefined} */
  let occurrencesByKey;
  /** @type {Element[]} */
  let marked = [];
  const card = element("div", "card");
  card.hidden = true;

  /**
   * Occurrences of one thing share a link or, for a global, a spelling.
   * @param {Element} name
   */
  function keyOf(name) {
    return name.getAttribute("href") ?? `global ${name.textContent}`;
  }

  const NAMES = "a[class][href], .global, .builtin";

  /** @param {Element} name */
  function occurrencesOf(name) {
    if (!occurrencesByKey) {
      occurrencesByKey = new Map();
      for (const other of code?.querySelectorAll(NAMES) ?? []) {
        const list = occurrencesByKey.get(keyOf(other));
        if (list) list.push(other);
        else occurrencesByKey.set(keyOf(other), [other]);
      }
    }
    return occurrencesByKey.get(keyOf(name)) ?? [];
  }

  /**
   * @param {Element} line
   * @returns {Element | null | undefined}
   */
  function lineAbove(line) {
    const above = line.previousElementSibling ?? line.parentElement?.previousElementSibling;
    return above?.matches(".lines") ? above.lastElementChild : above;
  }

  /** @param {Element} line */
  function isCommentLine(line) {
    const comment = line.querySelector(".comment")?.textContent?.trim();
    return Boolean(comment) && comment === line.textContent?.trim();
  }

  /**
   * A copy of a definition's line, under the start of the comment that leads it.
   * @param {Element} line
   */
  function quote(line) {
    const comment = [];
    for (let above = lineAbove(line); above && isCommentLine(above); above = lineAbove(above)) {
      comment.push(above);
    }
    const lines = [...comment.reverse().slice(0, MAX_COMMENT_LINES), line];
    const copy = element("pre", "hopstage", ...lines.map((shown) => shown.cloneNode(true)));
    copy.querySelectorAll("[data-line], [data-note]").forEach((number) => number.remove());
    copy.querySelectorAll("[id]").forEach((named) => named.removeAttribute("id"));
    return copy;
  }

  /**
   * @param {Element} name
   * @param {number} count how often it occurs on this page
   */
  function describe(name, count) {
    const href = name.getAttribute("href") ?? "";
    const facts = [...name.classList].filter((atom) => atom !== "occurrence");
    let title = name.textContent ?? "";
    /** @type {Element[]} */
    let quoted = [];
    if (href.startsWith("#")) {
      title = decodeURIComponent(href.slice(1));
      const line = document.getElementById(title)?.closest(".line");
      const number = line?.querySelector("[data-line]")?.getAttribute("data-line");
      if (number) facts.push(`line ${number}`);
      if (line) quoted = [quote(line)];
    } else if (href) {
      const url = new URL(href, location.href).href;
      const entry = siteIndex?.find((candidate) => new URL(candidate.href, siteRoot).href === url);
      if (entry) {
        title = entry.anchor;
        facts.push(`in ${entry.file}`);
        quoted = [element("pre", "hopstage", entry.text ?? "")];
      }
    }
    facts.push(count === 1 ? "1 occurrence" : `${count} occurrences`);
    return [element("p", "", element("b", "", title), ` · ${facts.join(" · ")}`), ...quoted];
  }

  /** @param {Element} name */
  function placeCardBy(name) {
    const box = name.getBoundingClientRect();
    card.style.left = "0";
    const { width, height } = card.getBoundingClientRect();
    const fitsBelow = box.bottom + height + 12 < innerHeight;
    card.style.left = `${Math.max(4, Math.min(box.left, innerWidth - width - 20))}px`;
    card.style.top = `${Math.max(4, fitsBelow ? box.bottom + 6 : box.top - height - 6)}px`;
  }

  function clearHover() {
    for (const name of marked) name.classList.remove("occurrence");
    marked = [];
    card.hidden = true;
  }

  /** @param {Event} event */
  function hover(event) {
    clearHover();
    const name = /** @type {Element} */ (event.target).closest(NAMES);
    if (!name) return;
    marked = occurrencesOf(name);
    card.replaceChildren(...describe(name, marked.length));
    for (const other of marked) other.classList.add("occurrence");
    card.hidden = false;
    placeCardBy(name);
  }

  code?.addEventListener("mouseover", hover);
  code?.addEventListener("focusin", hover);
  code?.addEventListener("mouseleave", clearHover);
  addEventListener("scroll", () => (card.hidden = true), { passive: true });

  // Search

  const search = element("input", "");
  search.type = "search";
  search.placeholder = "Search names  ( / )";
  search.setAttribute("aria-label", "Search names");
  const results = element("ul", "results");
  results.hidden = true;

  /** @type {Entry[] | undefined} */
  let entries = siteIndex;

  function searchable() {
    entries ??= [...(code?.querySelectorAll("a[id]") ?? [])].map((name) => ({
      anchor: name.id,
      kind: name.classList[0],
      href: `#${encodeURIComponent(name.id)}`,
    }));
    return entries;
  }

  /**
   * Lower is better: the whole name, then its start, then anywhere in the anchor.
   * @param {string} anchor
   * @param {string} query
   */
  function rank(anchor, query) {
    const name = anchor.slice(anchor.lastIndexOf(".") + 1);
    if (name === query || anchor === query) return 0;
    if (name.startsWith(query)) return 1;
    if (name.includes(query)) return 2;
    return anchor.includes(query) ? 3 : -1;
  }

  /** @param {Entry} entry */
  function resultFor(entry) {
    const place = element("small", "", [entry.kind, entry.file].filter(Boolean).join(" · "));
    const link = element("a", "", element("span", entry.kind, entry.anchor), place);
    link.href = siteIndex ? new URL(entry.href, siteRoot).href : entry.href;
    return element("li", "", link);
  }

  search.addEventListener("input", () => {
    const query = search.value.trim().toLowerCase();
    results.hidden = !query;
    if (!query) return;
    const found = searchable()
      .map((entry) => ({ entry, rank: rank(entry.anchor.toLowerCase(), query) }))
      .filter((match) => match.rank >= 0)
      .sort((a, b) => a.rank - b.rank || a.entry.anchor.length - b.entry.anchor.length);
    results.replaceChildren(...found.slice(0, MAX_RESULTS).map((match) => resultFor(match.entry)));
    if (!found.length) results.append(element("li", "", element("small", "", "No such name")));
  });

  addEventListener("keydown", (event) => {
    const links = results.hidden ? [] : [...results.querySelectorAll("a")];
    if (event.key === "Escape") {
      results.hidden = true;
      clearHover();
    } else if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.select();
    } else if (event.key === "Enter" && event.target === search) {
      links[0]?.click();
    } else if (links.length && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      event.preventDefault();
      const current = links.findIndex((link) => link === event.target);
      (links[current + (event.key === "ArrowDown" ? 1 : -1)] ?? search).focus();
    }
  });

  addEventListener("click", (event) => {
    if (event.target !== search) results.hidden = true;
    // In a frame made from a string, "#name" would lead to the page that holds the frame.
    const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
    if (!link || location.protocol !== "about:") return;
    event.preventDefault();
    location.hash = link.getAttribute("href") ?? "";
  });

  // Theme

  const theme = element("button", "", "Theme");
  const settings = document.documentElement.dataset;

  /**
   * A sandboxed page has no storage: there the choice lasts as long as the page.
   * @param {(storage: Storage) => void} use
   */
  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      return;
    }
  }

  withStorage((storage) => (settings.theme = storage.getItem("hopstage-theme") ?? ""));
  theme.addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (settings.theme || system) === "dark" ? "light" : "dark";
    settings.theme = chosen;
    withStorage((storage) => storage.setItem("hopstage-theme", chosen));
  });

  header.append(search, theme);
  document.body.append(card, results);
})();
