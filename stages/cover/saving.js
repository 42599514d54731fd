// Keeps the counters of every module of a process, and writes them when it exits.
// It stores no element into an array, as the program may have given Array.prototype a read-only one.

const { SAVING_KEY } = require("hopstage:constants");
const { fileCoverage, quoted } = require("./counts.js");
const { withPlaces } = require("./places.js");
const { collectFromWorkers, countersForMainThread } = require("./threads.js");

/**
 * @typedef {import("./counts.js").CoveredModule} CoveredModule
 * @typedef {import("../instrument/shared_runtime.js").Shared} Shared
 * @typedef {object} Entry One text of one file, however often it was loaded.
 * @property {CoveredModule} covered
 * @property {Float64Array} counters
 * @property {Array<() => ArrayLike<number>>} others Counts that are kept elsewhere.
 */

/** @param {string} name @param {string} base */
function absolute(name, base) {
  if (name[0] === "/" || name[0] === "\\" || name[1] === ":") return name;
  return base + "/" + (name.slice(0, 2) === "./" ? name.slice(2) : name);
}

/** @param {Shared} shared @param {any} fs @param {any} env */
function createSaver(shared, fs, env) {
  // Taken now, as the program may replace them.
  var writeFile = fs.writeFileSync;
  var rename = fs.renameSync;
  var makeDirectory = fs.mkdirSync;
  var readFile = fs.readFileSync;
  var remove = fs.unlinkSync;
  var root = env.HOPSTAGE_COVERAGE_ROOT || process.cwd();
  var folder = absolute(env.HOPSTAGE_COVERAGE || ".nyc_output", root);
  var stem = folder + "/hopstage-" + process.pid + "-" + +new Date() + "-" + Math.floor(Math.random() * 1e9);
  var threads = process.release && !process.versions.hop && shared.builtin("worker_threads");
  var isWorker = threads && !threads.isMainThread;
  var isCollected = isWorker && threads.getEnvironmentData(SAVING_KEY);
  var drain = threads && !isWorker && collectFromWorkers(threads, adopt);
  /** @type {Record<string, Entry[]>} */
  var entries = Object.create(null);

  /** @param {CoveredModule} covered @returns {Entry} */
  function entryOf(covered) {
    var path = absolute(covered.path, root);
    var texts = entries[path] || [];
    for (var i = 0; i < texts.length; i++) {
      if (texts[i].covered.maps === covered.maps && texts[i].covered.counts === covered.counts) return texts[i];
    }
    entries[path] = texts.concat([{ covered: plainCopy(covered), counters: new Float64Array(covered.size), others: [] }]);
    return entries[path][i];
  }

  // It can be sent to a thread, and keeps no sandbox alive.
  /** @param {CoveredModule} covered */
  function plainCopy(covered) {
    return { path: covered.path, size: covered.size, maps: covered.maps, counts: covered.counts, lines: covered.lines };
  }

  /** @param {CoveredModule} covered @param {Float64Array} counters */
  function adopt(covered, counters) {
    var entry = entryOf(covered);
    entry.others = entry.others.concat(function () {
      return counters;
    });
  }

  /** @param {string} path @param {Entry} entry */
  function describe(path, entry) {
    var covered = entry.covered;
    for (var i = 0; i < entry.others.length; i++) {
      var more = entry.others[i]();
      for (var k = 0; k < covered.size; k++) entry.counters[k] += more[k];
    }
    var maps = covered.lines ? covered.maps : withPlaces(covered.maps, readFile(path));
    return quoted(path) + ":" + fileCoverage(path, maps, covered.counts, entry.counters);
  }

  function makeFolder() {
    for (var end = 0; end >= 0; ) {
      end = folder.indexOf("/", end + 1);
      try {
        makeDirectory(end < 0 ? folder : folder.slice(0, end));
      } catch (_exists) {
        // If the folder is really missing, writing into it says so.
      }
    }
  }

  /** @param {string} name */
  function discard(name) {
    try {
      remove(name);
    } catch (_neverMade) {
      // Nothing is left behind.
    }
  }

  /** Renames it when whole, so that a report never reads half. @param {string} name @param {string} text */
  function write(name, text) {
    try {
      writeFile(name + ".part", text);
      rename(name + ".part", name);
    } catch (error) {
      discard(name + ".part");
      throw new Error("the counts are lost, as " + name + " cannot be written: " + /** @type {Error} */ (error).message);
    }
  }

  function save() {
    if (drain) drain();
    // A second text of one path goes into a further file.
    /** @type {Record<number, string>} */
    var files = Object.create(null);
    var failures = "";
    for (var path in entries) {
      for (var i = 0, used = 0; i < entries[path].length; i++) {
        try {
          files[used] = (files[used] ? files[used] + "," : "{") + describe(path, entries[path][i]);
          used++;
        } catch (error) {
          failures += (failures && "\n") + "no coverage for " + path + ", whose lines are unknown: " + error;
        }
      }
    }
    makeFolder();
    for (var n = 0; files[n]; n++) write(stem + "-" + n + ".json", files[n] + "}");
    if (isWorker) discard(stem + ".lost");
    if (failures) throw new Error(failures);
  }

  if (!isCollected) shared.atExit(save);
  if (isWorker && !isCollected) {
    makeFolder();
    try {
      write(stem + ".lost", "A worker ended without saving its counts. Cover a module of the main thread, which then saves them.\n");
    } catch (_unwritable) {
      // Saving the counts says so.
    }
  }

  return {
    root: root,
    folder: folder,
    /** @param {CoveredModule} covered */
    add: function (covered) {
      if (isCollected) return countersForMainThread(threads, plainCopy(covered));
      var entry = entryOf(covered);
      if (covered.read) entry.others = entry.others.concat(covered.read);
      return entry.counters;
    },
  };
}

/** @param {Shared} shared @param {any} fs @param {any} env the environment that the program sees */
function startSaving(shared, fs, env) {
  /** @type {any} */
  var host = process;
  if (!host[SAVING_KEY]) Object.defineProperty(host, SAVING_KEY, { value: createSaver(shared, fs, env) });
  var saver = host[SAVING_KEY];
  // A child process may start in another folder.
  host.env.HOPSTAGE_COVERAGE = env.HOPSTAGE_COVERAGE = saver.folder;
  host.env.HOPSTAGE_COVERAGE_ROOT = env.HOPSTAGE_COVERAGE_ROOT = saver.root;
  return saver.add;
}

module.exports = { startSaving };
