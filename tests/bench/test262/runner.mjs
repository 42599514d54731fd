// Runs tests in a child process, which is replaced when it hangs, crashes or has run many.
import { fork } from "node:child_process";

const RUNS_PER_CHILD = 3000;
const LIMIT_SECONDS = 8;

export class Runner {
  #child;
  #runs = 0;

  constructor(folder) {
    this.folder = folder;
  }

  /** Gives { fault, imports, readsText }; `fault` is undefined if the test passes. */
  async run(job) {
    if (++this.#runs % RUNS_PER_CHILD === 0) this.stop();
    const child = (this.#child ??= fork(new URL("child.mjs", import.meta.url), [this.folder], {
      execArgv: ["--experimental-vm-modules", "--no-warnings", "--single-threaded", "--max-semi-space-size=64"],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    }));
    let timer;
    const result = await new Promise((resolve) => {
      const lose = (fault) => resolve({ fault, isLost: true });
      timer = setTimeout(lose, LIMIT_SECONDS * 1000, `no end in ${LIMIT_SECONDS} seconds`);
      child.once("message", resolve).once("exit", (status, signal) => lose(`Node ended with ${signal ?? status}`));
      child.send(job);
    });
    clearTimeout(timer);
    child.removeAllListeners("message").removeAllListeners("exit");
    if (result.isLost) this.stop();
    return result;
  }

  stop() {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }
}
