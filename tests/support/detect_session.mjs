// Holds a session of `hopstage trace detect`.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { binary } from "./hopstage.mjs";

/**
 * `reply` gives the answer to each call, and is told the turn, from 1. Gives the verdict, with the
 * equations that were `asked`; only those if an answer was `q`.
 */
export async function detect(file, reply, ...args) {
  const child = spawn(binary, ["trace", "detect", file, "--json", ...args]);
  const asked = [];
  try {
    for await (const line of createInterface(child.stdout)) {
      const step = JSON.parse(line);
      if (step.verdict) return { ...step.verdict, asked };
      asked.push(step.question.equation);
      const answer = reply(step.question, asked.length);
      if (answer === "q") return { asked };
      child.stdin.write(answer + "\n");
    }
  } finally {
    child.stdin.end();
  }
  throw new Error("no verdict");
}
