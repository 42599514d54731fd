import fs, { existsSync } from "node:fs";
import cache from "./cache.mjs";

const settings = fs.readFileSync("settings.json");

export async function load(path) {
  if (!existsSync(path)) return cache.readSync(path);
  return fs.readFileSync(path);
}
