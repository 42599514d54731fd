// The Use it view: commands that run the current pipeline from a shell and from hopc.

import { address } from "../shared/api.js";
import { button, byId, download, fill, make } from "../shared/dom.js";

/** @typedef {{url: string, token: boolean, lists_runs: boolean}} Server as `GET /server` gives it */

/** @param {string} word */
function quoted(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * A name under which a browser saves a file unchanged, and which no command takes for a flag.
 * @param {string} path
 */
function plainName(path) {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return name.replace(/[\p{C}<>:"\\|?*~]|^[-. ]|[. ]$/gu, "_") || "input.js";
}

/**
 * @param {string} id
 * @param {string} text
 */
function showCommand(id, text) {
  const code = make("code", "", text);
  const copy = button("Copy", async () => {
    // There is no clipboard on a plain HTTP address other than loopback.
    const copying =
      navigator.clipboard?.writeText(text) ?? Promise.reject(new Error("no clipboard"));
    copy.textContent = await copying.then(
      () => "Copied",
      () => "Selected",
    );
    if (copy.textContent === "Selected") getSelection()?.selectAllChildren(code);
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  });
  fill(byId(id), [make("pre", "", code), copy]);
}

export class UsageView {
  #server;

  /** @param {Server} server */
  constructor(server) {
    this.#server = server;
    byId("token-note").hidden = !server.token;
  }

  /** @param {import("./trial.js").Trial} trial */
  async show({ input, pipeline }) {
    const { url, token } = this.#server;
    const curl = token ? 'curl -u "hopc:$HOPSTAGE_TOKEN"' : "curl";
    const isSource = input.release === undefined;
    const name = plainName(input.name);
    const file = isSource || !name.endsWith("js") ? name : `${name}.request`;
    const program = quoted(isSource ? name : "program.js");

    // The server takes form data without a line end for source that curl -d has damaged.
    const type =
      isSource && !input.body?.includes(0x0a) ? " -H 'Content-Type: text/javascript'" : "";
    const target = `${url}/hop/${pipeline}`;
    const query = isSource ? `?file=${encodeURIComponent(name)}` : "";
    showCommand(
      "curl-line",
      `${curl}${type} --data-binary ${quoted(`@${file}`)} ${quoted(target + query)}`,
    );
    showCommand(
      "bridge-lines",
      `${curl} -o stage.hop ${quoted(`${url}/bridge/${pipeline}`)}\n` +
        `hopc --js-driver ...,syntax,stage.hop ${program}`,
    );
    const driver = token
      ? `...,syntax,http://hopc:"$HOPSTAGE_TOKEN"@${quoted(target.replace(/^\w+:\/\//, ""))}`
      : quoted(`...,syntax,${target}`);
    showCommand("hopc-line", `hopc --js-driver ${driver} ${program}`);

    byId("bridge-link", HTMLAnchorElement).href = address(`bridge/${pipeline}`);
    byId("https-note").hidden = !url.startsWith("https:");
    const save = fill(byId("save-input"), [`Save ${file}`]);
    save.hidden = !input.body;
    save.onclick = () => input.body && download(input.body, file);
  }
}
