// The Use it view: commands that run the current pipeline from a shell and from hopc.

import { Failure, bytesIn, isPassing, problemBox, problemOf, request } from "../shared/api.js";
import { button, byId, download, fill, make } from "../shared/dom.js";

/** @typedef {import("../shared/api.js").Problem} Problem */

// The least that hopc sends by URL. Only the stages know whether that dialect is enough for them.
const EMPTY_PROGRAM = {
  __node__: "J2SProgram",
  mode: { __symbol__: "normal" },
  name: "empty",
  path: "empty.js",
  loc: "empty.js:0",
  endloc: "empty.js:0",
  nodes: [],
};
const URL_REQUEST = {
  name: "empty.js",
  body: new TextEncoder().encode(JSON.stringify({ ast: { __ast__: EMPTY_PROGRAM } })),
};

// With the variable unset, the shell stops the command and names it.
const TOKEN = "${HOPSTAGE_TOKEN:?}";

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
 * @param {Problem | undefined} refusal shown in its place
 */
function showCommand(id, text, refusal) {
  byId(id).className = refusal ? "refusal" : "command";
  if (refusal) return void fill(byId(id), [problemBox(refusal)]);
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

/**
 * @param {HTMLElement} control
 * @param {Uint8Array<ArrayBuffer> | undefined} bytes
 * @param {string} name
 */
function offer(control, bytes, name) {
  fill(control, [`Save ${name}`]).hidden = !bytes;
  control.onclick = () => bytes && download(bytes, name);
}

/**
 * The bridge file, and why the server would refuse each route.
 * @param {import("./trial.js").Trial} trial
 * @param {AbortSignal} signal
 */
async function tryRoutes(trial, signal) {
  const [bridge, byUrl, byCurl] = await Promise.all([
    trial.watched(request(`bridge/${trial.pipeline}`, { signal }).then(bytesIn)).then(
      (file) => ({ file, problem: undefined }),
      (error) => ({ file: undefined, problem: problemOf(error) }),
    ),
    trial.aside(URL_REQUEST, trial.pipeline, signal).then(() => undefined, problemOf),
    trial.problem(),
  ]);
  if (bridge.problem && isPassing(bridge.problem)) throw new Failure(bridge.problem);
  // What is wrong with the program is no reason against a route.
  const ofPipeline = [bridge.problem].find((problem) => problem?.code !== "no-bridge-address");
  const ofDialect = (/** @type {Problem | undefined} */ problem) =>
    problem?.code.startsWith("needs-") ? { ...problem, hint: undefined } : undefined;
  return {
    file: bridge.file,
    curl: ofPipeline ?? ofDialect(byCurl),
    bridge: bridge.problem,
    url: bridge.problem ?? ofDialect(byUrl),
  };
}

export class UsageView {
  #host = byId("usage");

  outdate() {
    this.#host.inert = true;
  }

  /**
   * @param {import("./trial.js").Trial} trial
   * @param {boolean} _isEdit
   * @param {AbortSignal} signal
   */
  async show(trial, _isEdit, signal) {
    const routes = await tryRoutes(trial, signal);
    signal.throwIfAborted();
    const { input, pipeline } = trial;
    const { url, token } = trial.server;
    const curl = token ? `curl -u "hopc:${TOKEN}"` : "curl";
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
      `${curl} --fail-with-body${type} --data-binary ${quoted(`@${file}`)} ${quoted(target + query)}`,
      routes.curl,
    );
    showCommand(
      "bridge-lines",
      `${curl} -fsS -o stage.hop ${quoted(`${url}/bridge/${pipeline}`)} &&\n` +
        `hopc --js-driver ...,syntax,stage.hop ${program}`,
      routes.bridge,
    );
    const driver = token
      ? `...,syntax,http://hopc:"${TOKEN}"@${quoted(target.replace(/^\w+:\/\//, ""))}`
      : quoted(`...,syntax,${target}`);
    showCommand("hopc-line", `hopc --js-driver ${driver} ${program}`, routes.url);

    offer(byId("save-bridge"), routes.file, "stage.hop");
    offer(byId("save-input"), input.body, file);
    byId("token-note").hidden = !token;
    this.#host.inert = false;
  }
}
