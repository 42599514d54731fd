// What a highlighted page adds when scripts run: marking a name's occurrences, the hover card, the
// list of a definition's uses, search, and the theme switch. Links and the outline work without it.

(function () {
  "use strict";

  /**
   * A definition or a file that search can find. A site lists them all in `hopstageIndex`.
   * @typedef {{anchor: string, kind: string, href: string, file?: string, text?: string}} Entry
   *
   * A site's `hopstageUses`. `byTarget` has pairs of a file's number and a line's.
   * @typedef {object} Uses
   * @property {{name: string, href: string, lines: Record<number, string>}[]} files
   * @property {Record<string, [number, number][]>} byTarget
   */

  const MAX_COMMENT_LINES = 8;
  const ROWS_AT_A_TIME = 50;
  const NAMES = "a[class][href], .global, .builtin";

  const header = /** @type {HTMLElement} */ (document.querySelector("header"));
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const isInSite = header.dataset.page !== undefined;
  const siteRoot = new URL(header.dataset.root || ".", isInSite ? location.href : "file:///");
  /** @type {Entry[]} */
  const siteIndex = isInSite ? Reflect.get(window, "hopstageIndex") : [];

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

  /**
   * @param {Event} event
   * @param {string} selector
   */
  const closest = (event, selector) => /** @type {Element} */ (event.target).closest?.(selector);

  /** @param {string} href from the site's root, or within the page */
  const urlOf = (href) => (href.startsWith("#") ? href : new URL(href, siteRoot).href);

  /**
   * @param {number} count
   * @param {string} noun
   */
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

  /** @param {Element | null | undefined} line */
  const numberOf = (line) => line?.querySelector("[data-line]")?.getAttribute("data-line");

  // Hovering

  /** @type {Map<string, Element[]> | undefined} */
  let occurrencesByKey;
  /** @type {Element | null | undefined} */
  let hovered;
  const card = element("div", "card");
  card.hidden = true;

  /**
   * Occurrences of one thing share a link or, for a global, a spelling.
   * @param {Element} name
   */
  function keyOf(name) {
    return name.getAttribute("href") ?? `global ${name.textContent}`;
  }

  /** @param {Element | null | undefined} name */
  function occurrencesOf(name) {
    if (!name) return [];
    if (!occurrencesByKey) {
      occurrencesByKey = new Map();
      for (const other of main.querySelectorAll(`.line > :is(${NAMES})`)) {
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

  /** @type {Map<string, Entry> | undefined} */
  let entriesByUrl;

  /** @param {Element} name */
  function describe(name) {
    const href = name.getAttribute("href") ?? "";
    const facts = [...name.classList];
    let title = name.textContent ?? "";
    /** @type {Element[]} */
    let quoted = [];
    if (href.startsWith("#")) {
      title = decodeURIComponent(href.slice(1));
      const line = document.getElementById(title)?.closest(".line");
      if (numberOf(line)) facts.push(`line ${numberOf(line)}`);
      if (line) quoted = [quote(line)];
    } else if (href) {
      entriesByUrl ??= new Map(siteIndex.map((entry) => [urlOf(entry.href), entry]));
      const entry = entriesByUrl.get(new URL(href, location.href).href);
      if (entry) title = entry.anchor;
      if (entry?.text) {
        facts.push(`in ${entry.file}`);
        quoted = [element("pre", "hopstage", entry.text)];
      }
    }
    facts.push(counted(occurrencesOf(name).length, "occurrence"));
    if (href === `#${name.id.replaceAll("#", "%23")}`) facts.push("click for its uses");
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

  /** @param {Element | null} [name] */
  function hover(name) {
    if (name === hovered) return;
    for (const other of occurrencesOf(hovered)) other.classList.remove("occurrence");
    hovered = name;
    card.hidden = !name;
    if (!name) return;
    card.replaceChildren(...describe(name));
    for (const other of occurrencesOf(name)) other.classList.add("occurrence");
    placeCardBy(name);
  }

  // Only the reader's own move opens the card. Following a link also puts a name under the
  // pointer, and in focus; and a hand shakes a little as it clicks.
  let clickedAt = { x: NaN, y: NaN };
  main.addEventListener("pointermove", (event) => {
    const isShake = Math.hypot(event.x - clickedAt.x, event.y - clickedAt.y) < 6;
    if (isShake || event.pointerType === "touch") return;
    clickedAt = { x: NaN, y: NaN };
    hover(closest(event, `.line > :is(${NAMES})`));
  });
  addEventListener("keyup", (event) => {
    if (event.key === "Tab") hover(closest(event, `.line > :is(${NAMES})`));
  });
  main.addEventListener("pointerleave", () => hover());
  addEventListener("hashchange", () => hover());
  addEventListener("scroll", () => (card.hidden = true), { passive: true });

  // The list under the bar, for search and for uses

  const results = element("ul", "results");
  results.hidden = true;

  /** @param {string} text */
  const remark = (text) => element("li", "", element("small", "", text));

  /**
   * @param {string} href
   * @param {Element} text
   * @param {string} place
   */
  function row(href, text, place) {
    const link = element("a", "", text, element("small", "", place));
    link.href = urlOf(href);
    return element("li", "", link);
  }

  /**
   * @template Item
   * @param {Item[]} items
   * @param {(item: Item) => HTMLElement} rowFor
   */
  function appendRows(items, rowFor) {
    const rows = items.slice(0, ROWS_AT_A_TIME).map(rowFor);
    results.append(...rows);
    const rest = items.slice(ROWS_AT_A_TIME);
    if (rest.length) {
      const more = element("button", "", `${rest.length} more`);
      results.append(element("li", "", more));
      more.addEventListener("click", (event) => {
        event.stopPropagation();
        more.parentElement?.remove();
        appendRows(rest, rowFor)[0].querySelector("a")?.focus();
      });
    }
    return rows;
  }

  /** @param {Element[]} first */
  function openResults(...first) {
    results.replaceChildren(...first);
    results.hidden = false;
    results.scrollTop = 0;
  }

  // Uses

  /** @type {Promise<Uses | undefined> | undefined} */
  let siteUses;

  /** A script, since a page on disk may not fetch. */
  function loadUses() {
    return (siteUses ??= new Promise((resolve) => {
      const script = element("script", "");
      script.src = urlOf("hopstage-uses.js");
      script.onload = () => resolve(Reflect.get(window, "hopstageUses"));
      script.onerror = () => resolve(undefined);
      document.body.append(script);
    }));
  }

  /** @param {Element} definition */
  async function listUses(definition) {
    const lines = occurrencesOf(definition)
      .filter((name) => name !== definition)
      .map((name) => name.parentElement);
    const found = [...new Set(lines)].map((line) => ({
      href: `#L${numberOf(line)}`,
      text: line?.textContent?.trim().slice(0, 120) ?? "",
      place: `line ${numberOf(line)}`,
    }));
    const uses = isInSite ? await loadUses() : undefined;
    for (const [number, line] of uses?.byTarget[header.dataset.page + keyOf(definition)] ?? []) {
      const file = /** @type {Uses} */ (uses).files[number];
      const place = `${file.name}:${line}`;
      found.push({ href: `${file.href}#L${line}`, text: file.lines[line], place });
    }
    const gap = isInSite && !uses ? ", on this page: hopstage-uses.js did not load" : "";
    openResults(remark(`${definition.id} is used on ${counted(found.length, "line")}${gap}`));
    appendRows(found, (use) => row(use.href, element("samp", "", use.text), use.place));
  }

  // Search

  const search = element("input", "");
  search.type = "search";
  search.placeholder = "Search  ( / )";
  search.setAttribute("aria-label", isInSite ? "Search names and files" : "Search names");

  /** @type {Entry[] | undefined} */
  let entries = isInSite ? siteIndex : undefined;

  function searchable() {
    entries ??= [...main.querySelectorAll("a[id]")].map((name) => ({
      anchor: name.id,
      kind: name.classList[0],
      href: `#${encodeURIComponent(name.id)}`,
    }));
    return entries;
  }

  const CALLABLE = new Set(["function", "class", "service", "method"]);

  /**
   * Lower is better: the whole name, then its start, then anywhere in it or its path. At each step
   * the query's own case comes first, then what can be called, then a file. -1 for no match.
   * @param {Entry} entry
   * @param {string} query
   */
  function rank({ anchor, kind }, query) {
    const lower = query.toLowerCase();
    if (!anchor.toLowerCase().includes(lower)) return -1;
    const own = anchor.slice(anchor.lastIndexOf(kind === "file" ? "/" : ".") + 1);
    const name = own.replace(kind === "file" ? /\.\w+$/ : /^#|~\d+$/g, "").toLowerCase();
    const isWhole = [name, own.toLowerCase(), anchor.toLowerCase()].includes(lower);
    const step = [isWhole, name.startsWith(lower), name.includes(lower), true].indexOf(true);
    const otherCase = (name.includes(lower) ? own : anchor).includes(query) ? 0 : 3;
    return step * 6 + otherCase + (CALLABLE.has(kind) ? 0 : kind === "file" ? 1 : 2);
  }

  function showMatches() {
    const query = search.value.trim();
    if (!query) {
      results.hidden = true;
      return;
    }
    const found = searchable()
      .map((entry) => ({ entry, rank: rank(entry, query) }))
      .filter((match) => match.rank >= 0)
      .sort((a, b) => a.rank - b.rank || a.entry.anchor.length - b.entry.anchor.length);
    openResults(...(found.length ? [] : [remark("No such name")]));
    appendRows(found, ({ entry: { anchor, kind, href, file } }) =>
      row(href, element("span", kind, anchor), file ? `${kind} · ${file}` : kind),
    );
  }

  search.addEventListener("input", showMatches);
  search.addEventListener("click", showMatches);

  /** @param {KeyboardEvent} event */
  function moveInResults(event) {
    if (results.hidden) return;
    event.preventDefault();
    const stops = /** @type {HTMLElement[]} */ ([...results.querySelectorAll("a, button")]);
    const next = stops.findIndex((stop) => stop === event.target) + (event.key === "ArrowUp" ? -1 : 1);
    (stops[Math.min(next, stops.length - 1)] ?? search).focus();
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const { key } = event;
    const inSearch = event.target === search;
    const isTyping = key === "Backspace" || (key.length === 1 && key !== " ");
    if (inSearch && results.hidden && (key === "Enter" || key === "ArrowDown")) {
      event.preventDefault();
      showMatches();
    } else if (key === "Escape") {
      // The browser would empty the field too.
      if (!results.hidden) event.preventDefault();
      if (closest(event, ".results")) search.focus();
      results.hidden = true;
      hover();
    } else if (isTyping && closest(event, ".results")) {
      search.focus();
    } else if (key === "/" && !inSearch) {
      event.preventDefault();
      search.select();
      showMatches();
    } else if (key === "Enter" && inSearch) {
      results.querySelector("a")?.click();
    } else if (key === "ArrowDown" || key === "ArrowUp") {
      moveInResults(event);
    }
  });

  // Following links, and coming back

  /**
   * The browser brings back neither a field that a script made, nor a sideways position on a line
   * that it has yet to lay out.
   * @param {boolean} isSearching
   */
  function rememberPlace(isSearching) {
    const width = document.documentElement.scrollWidth;
    history.replaceState({ query: isSearching ? search.value : "", left: scrollX, width }, "");
  }

  function restorePlace() {
    const { query = "", left = 0, width = 0 } = history.state ?? {};
    if (left) {
      document.body.style.minWidth = `${width}px`;
      requestAnimationFrame(() => scrollTo({ left }));
    }
    if (!query) return;
    search.value = query;
    showMatches();
    // The browser moves the focus to the fragment's target after this event.
    setTimeout(() => search.focus({ preventScroll: true }));
  }

  addEventListener("pageshow", restorePlace);
  addEventListener("popstate", restorePlace);

  addEventListener("click", (event) => {
    clickedAt = { x: event.x, y: event.y };
    hover();
    if (event.target !== search) results.hidden = true;
    const link = closest(event, "a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const href = link.getAttribute("href") ?? "";
    const isFramed = location.protocol === "about:";
    /** @type {HTMLElement | null} */ (link.closest(":popover-open"))?.hidePopover();
    if (link.id && href.startsWith("#") && decodeURIComponent(href.slice(1)) === link.id) {
      event.preventDefault();
      if (!isFramed) history.replaceState(null, "", href);
      listUses(link);
    } else if (!isFramed) {
      rememberPlace(results.contains(link) && !link.querySelector("samp"));
    } else if (href.startsWith("#")) {
      // In a frame made from a string, "#name" would lead to the page that holds the frame.
      event.preventDefault();
      location.hash = href;
    }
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

  header.append(search, results, theme);
  document.body.append(card);
})();
