// The process that runs tests, one for each message. Its argument is test262's folder.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import vm from "node:vm";
import { createRealm, nodeModule } from "../../support/realm.mjs";

const folder = process.argv[2];
const read = (path) => readFileSync(join(folder, path), "utf8");

const harnessScripts = new Map();
function harnessScript(name) {
  if (!harnessScripts.has(name)) harnessScripts.set(name, new vm.Script(read(join("harness", name))));
  return harnessScripts.get(name);
}

/** One run's modules. `texts` stand in for the files of those paths. */
class Modules {
  /** The paths of the imported files that parse as modules. */
  parsed = [];
  #loaded = new Map();
  #linking = Promise.resolve();

  constructor(realm, texts) {
    this.realm = realm;
    this.texts = texts;
  }

  importFrom(path) {
    return async (specifier) => {
      const module = this.#resolve(specifier, path);
      await this.link(module);
      await module.evaluate();
      return module;
    };
  }

  add(path, text) {
    const options = { context: this.realm.context, identifier: path, importModuleDynamically: this.importFrom(path) };
    return this.#loaded.set(path, new vm.SourceTextModule(text, options)).get(path);
  }

  /** One at a time, since two graphs may share a module. */
  link(module) {
    const linker = (specifier, importer) => this.#resolve(specifier, importer.identifier);
    const linked = this.#linking.then(() => module.status === "unlinked" && module.link(linker));
    this.#linking = linked.catch(() => {});
    return linked;
  }

  #withDefault(path, value) {
    const module = new vm.SyntheticModule(["default"], () => module.setExport("default", value), {
      context: this.realm.context,
    });
    return this.#loaded.set(path, module).get(path);
  }

  #resolve(specifier, importer) {
    const path = specifier.startsWith("node:") ? specifier : join(dirname(importer), specifier);
    if (this.#loaded.has(path)) return this.#loaded.get(path);
    if (path === "node:module") return this.#withDefault(path, nodeModule);
    if (path.endsWith(".json")) return this.#withDefault(path, this.realm.global.JSON.parse(read(path)));
    const module = this.add(path, this.texts[path] ?? read(path));
    this.parsed.push(path);
    return module;
  }
}

function describe(error) {
  try {
    return Object(error) === error ? `${error.constructor.name}: ${error.message}` : `threw ${String(error)}`;
  } catch {
    return "an exception that cannot be shown";
  }
}

/** Nothing in a realm has a timer, so a test that has not ended by now never will. */
async function settle(hasEnded) {
  for (let turn = 0; turn < 20 && !hasEnded(); turn++) await setImmediate();
}

/** Gives { phase, error } if it throws. */
async function execute(test, realm, modules) {
  let phase = "parse";
  try {
    if (!test.isModule) {
      // Node keeps every script that has this callback.
      const importModuleDynamically = test.source.includes("import") ? modules.importFrom(test.path) : undefined;
      const script = new vm.Script(test.source, { importModuleDynamically });
      phase = "runtime";
      for (const name of test.harness) harnessScript(name).runInContext(realm.context);
      script.runInContext(realm.context, { displayErrors: false });
      return undefined;
    }
    const module = modules.add(test.path, test.source);
    phase = "resolution";
    await modules.link(module);
    phase = "runtime";
    for (const name of test.harness) harnessScript(name).runInContext(realm.context);
    let ended = false;
    const evaluated = module.evaluate().finally(() => (ended = true));
    await settle(() => ended);
    if (!ended) throw new Error("the module never finished");
    await evaluated;
    return undefined;
  } catch (error) {
    return { phase, error: describe(error) };
  }
}

async function faultOf(test, realm, modules) {
  const thrown = await execute(test, realm, modules);
  if (test.failure) {
    const { phase, type } = test.failure;
    const isExpected = thrown?.phase === phase && thrown.error.startsWith(`${type}:`);
    return isExpected ? undefined : `wanted ${type} at ${phase}, got ${thrown?.error ?? "none"}`;
  }
  if (thrown) return thrown.error;
  if (test.isAsync) {
    await settle(() => realm.printed.length > 0);
    if (realm.printed[0] !== "Test262:AsyncTestComplete") return realm.printed[0] ?? "$DONE was never called";
  }
  try {
    realm.exit();
  } catch (error) {
    return `at exit, ${describe(error)}`;
  }
  return realm.complaints[0];
}

process.on("unhandledRejection", () => {});
process.on("message", async ({ test, texts = {}, watchText }) => {
  const realm = createRealm();
  let readsText = false;
  if (watchText) {
    const { prototype } = realm.global.Function;
    prototype.toString = new Proxy(prototype.toString, {
      apply(toString, self) {
        const text = Reflect.apply(toString, self, []);
        readsText ||= !text.includes("[native code]");
        return text;
      },
    });
  }
  const modules = new Modules(realm, texts);
  const fault = await faultOf(test, realm, modules);
  process.send({ fault, imports: modules.parsed, readsText });
});
