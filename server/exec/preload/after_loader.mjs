// Runs on Node's thread for hooks, once the program has started that. JavaScript files are
// compiled as they are read; this takes what a loader made of the others.
import { isJavaScript, withCompiledSource } from "./loaders.cjs";

/** @param {string} url @param {object} context @param {Function} next */
export async function load(url, context, next) {
  const loaded = await next(url, context);
  return isJavaScript(new URL(url).pathname) ? loaded : withCompiledSource(url, loaded);
}
