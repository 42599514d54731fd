// Makes the file that a trace goes to. It is always a new one, so nothing is emptied, no link is
// followed, and only its owner can read it.

/**
 * @param {any} fs
 * @param {string} wanted
 * @param {(path: string, status: any) => number} endedWriter the id of the process whose trace
 *   this is; -1 if that process is still writing, and -2 if it is no trace
 * @param {(text: string) => void} complain
 * @returns {{path: string, descriptor: number}}
 */
function claimFile(fs, wanted, endedWriter, complain) {
  const stem = wanted.slice(-4) === ".hat" ? wanted.slice(0, -4) : wanted;

  /** @param {string} path */
  function create(path) {
    try {
      return { path: path, descriptor: fs.openSync(path, "wx", 384) }; // 0600
    } catch (error) {
      if (/** @type {any} */ (error).code !== "EEXIST") throw error;
      return null;
    }
  }

  /** @param {number} pid */
  function createBeside(pid) {
    for (let count = 1; ; count++) {
      const made = create(stem + "." + pid + (count > 1 ? "-" + count : "") + ".hat");
      if (made !== null) return made;
    }
  }

  /** @param {{path: string, descriptor: number}} made @param {string} reason */
  function instead(made, reason) {
    complain(wanted + " " + reason + ", so the trace goes to " + made.path);
    return made;
  }

  const fresh = create(wanted);
  if (fresh !== null) return fresh;
  let writer = -1;
  try {
    const status = fs.lstatSync(wanted);
    // Such as /dev/null.
    if (status.isCharacterDevice()) return { path: wanted, descriptor: fs.openSync(wanted, "w") };
    writer = endedWriter(wanted, status);
  } catch (error) {
    // Another process may just have moved it aside.
    if (/** @type {any} */ (error).code !== "ENOENT") writer = -2;
  }
  if (writer === -2) return instead(createBeside(process.pid), "is not a trace");
  if (writer === -1) return createBeside(process.pid);

  // Nothing tells an earlier run from an earlier process of this command, so its trace is kept.
  const spare = createBeside(writer);
  try {
    fs.renameSync(wanted, spare.path);
  } catch (error) {
    return /** @type {any} */ (error).code === "ENOENT" ? spare : instead(spare, "cannot be moved");
  }
  if (fs.closeSync) fs.closeSync(spare.descriptor);
  return create(wanted) || createBeside(process.pid);
}

module.exports = { claimFile };
