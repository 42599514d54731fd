// Hands a module its counters, and writes them in Istanbul's format when the process exits.
// It is compiled into the module, so it is ES5 and needs only what Hop's runtime has.

/**
 * @typedef {object} CoveredModule The strings are laid out in coverage_table.hpp.
 * @property {string} path
 * @property {number} size How many counters it needs.
 * @property {boolean} lines False when places are byte offsets, as the stage saw no source.
 * @property {string} statements
 * @property {string} functions
 * @property {string} branches
 */

/**
 * @param {import("../instrument/shared_runtime.js").Shared} shared
 * @param {typeof import("fs")} fs
 * @param {CoveredModule} covered
 * @returns {Float64Array}
 */
function coverRuntime(shared, fs, covered) {
  // Taken now, as the program may change its directory or replace these functions.
  var writeFile = fs.writeFileSync;
  var rename = fs.renameSync;
  var makeDirectory = fs.mkdirSync;
  var readFile = fs.readFileSync;
  var stringify = JSON.stringify;
  var path = absolute(covered.path);
  // Doubles count exactly where 32 bits would wrap.
  var counters = new Float64Array(covered.size);

  /** @param {string} name */
  function absolute(name) {
    return /^([A-Za-z]:)?[\\/]/.test(name) ? name : process.cwd() + "/" + name.replace(/^\.\//, "");
  }

  /** @returns {(line: number, offset: number) => { line: number, column: number }} */
  function placesFromFile() {
    if (!readFile) throw new Error("this runtime cannot read files");
    var bytes = readFile(path);
    var starts = [0];
    for (var i = 0; i < bytes.length; i++) {
      if (bytes[i] === 10 || (bytes[i] === 13 && bytes[i + 1] !== 10)) starts.push(i + 1);
    }
    return function (_line, offset) {
      var low = 0;
      var high = starts.length - 1;
      while (low < high) {
        var middle = (low + high + 1) >> 1;
        if (starts[middle] <= offset) low = middle;
        else high = middle - 1;
      }
      return { line: low + 1, column: offset - starts[low] };
    };
  }

  function fileCoverage() {
    var place = covered.lines
      ? function (/** @type {number} */ line, /** @type {number} */ column) {
          return { line: line, column: column };
        }
      : placesFromFile();
    /** @type {Record<string, any>} */
    var file = { path: path, statementMap: {}, fnMap: {}, branchMap: {}, s: {}, f: {}, b: {} };

    /**
     * @param {string[]} row
     * @param {number} at
     */
    function span(row, at) {
      return { start: place(+row[at], +row[at + 1]), end: place(+row[at + 2], +row[at + 3]) };
    }
    /**
     * @param {string} table
     * @param {(row: string[], index: number) => void} visit
     */
    function eachRow(table, visit) {
      var rows = table.split(";");
      for (var i = 0; i < rows.length - 1; i++) visit(rows[i].split(","), i);
    }

    eachRow(covered.statements, function (row, i) {
      file.s[i] = counters[+row[0]];
      file.statementMap[i] = span(row, 1);
    });
    eachRow(covered.functions, function (row, i) {
      var body = span(row, 6);
      var name = row[0] || "(anonymous_" + i + ")";
      file.f[i] = counters[+row[1]];
      file.fnMap[i] = { name: name, decl: span(row, 2), loc: body, line: body.start.line };
    });
    eachRow(covered.branches, function (row, i) {
      var whole = span(row, 1);
      var locations = [];
      file.b[i] = [];
      for (var at = 5; at < row.length; at += 5) {
        file.b[i].push(counters[+row[at]]);
        locations.push(span(row, at + 1));
      }
      file.branchMap[i] = { type: row[0], loc: whole, locations: locations, line: whole.start.line };
    });
    return file;
  }

  /** @param {string} directory */
  function makeDirectories(directory) {
    var parts = directory.split("/");
    if (typeof makeDirectory !== "function") return;
    for (var i = 1; i <= parts.length; i++) {
      try {
        makeDirectory(parts.slice(0, i).join("/"));
      } catch (_exists) {
        // If the directory is really missing, writing into it says so.
      }
    }
  }

  /**
   * @param {string} directory
   * @param {Array<{ path: string, describe: () => object }>} modules
   */
  function writeAll(directory, modules) {
    // A module that was loaded twice goes into a further file, which nyc adds up.
    /** @type {Array<Record<string, object>>} */
    var files = [];
    for (var i = 0; i < modules.length; i++) {
      var key = modules[i].path;
      var free = 0;
      while (files[free] && files[free][key]) free++;
      try {
        var coverage = modules[i].describe();
        files[free] = files[free] || {};
        files[free][key] = coverage;
      } catch (error) {
        console.error("hopstage: no coverage for " + key + ", whose lines are unknown: " + error);
      }
    }
    makeDirectories(directory);
    for (var n = 0; n < files.length; n++) {
      // Renamed when whole, so that a report made meanwhile never reads half a file.
      var name = directory + "/hopstage-" + state.unique + "-" + n;
      writeFile(name + ".part", stringify(files[n]));
      rename(name + ".part", name + ".json");
    }
  }

  var state = shared.stages.cover;
  if (!state) {
    var output = absolute(process.env.HOPSTAGE_COVERAGE || ".nyc_output");
    var unique = [process.pid, +new Date(), Math.floor(Math.random() * 1e9)].join("-");
    state = shared.stages.cover = { modules: [], unique: unique };
    shared.atExit(function () {
      writeAll(output, state.modules);
    });
    // A function's text may be run elsewhere, where there are no counters.
    shared.filterFunctionText(function (text) {
      return text
        .replace(/with \(\(function \(\) \{\s*return this;\s*\}\)\(\)\.hopstage\$shared2\.hopstage\$cover\d*\)\s*/g, "")
        .replace(/,\s*\(function \(\) \{\s*return this;\s*\}\)\(\)\.hopstage\$shared2\.hopstage\$cover\d* = \{[^}]*\}/g, "")
        .replace(/(?:hopstage\$cover\w*|\(hopstage\$cover[\w$| ]*\(\)\))\[\d+\]\+\+[;,]\s*/g, "");
    });
  }
  state.modules.push({ path: path, describe: fileCoverage });
  return counters;
}

module.exports = { coverRuntime };
