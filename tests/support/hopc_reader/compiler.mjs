// Stands in for one release of hopc at one position in its driver: it takes only what its captures show.
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { captures, filesIn } from "../hopstage.mjs";
import { parseGraphRequest } from "../wire.mjs";
import { brokenForms } from "./forms.mjs";
import { Classes, nodesOfGraph, nodesOfUrlReply } from "./nodes.mjs";
import { Vocabulary } from "./vocabulary.mjs";

const fixtures = join(captures, "..");

export class Compiler {
  /** Each is { name, request, dialect }, with what hopc `sent` in the graph dialect, or the reply that it `accepted`. */
  captures = [];

  constructor(release, phase) {
    this.release = release;
    for (const [part, dialect] of [["captures", "graph"], ["forms", "graph"], ["captures", "url"]]) {
      for (const path of filesIn(join(fixtures, part, release, `${dialect}-${phase}`), ".request")) {
        const capture = { name: relative(fixtures, path), request: readFileSync(path), dialect };
        const replyPath = path.replace(/request$/, "reply");
        if (dialect === "graph") capture.sent = parseGraphRequest(capture.request);
        else if (existsSync(replyPath)) capture.accepted = readFileSync(replyPath, "latin1");
        this.captures.push(capture);
      }
    }
    this.classes = new Classes(this.captures[0].sent.graph.classes);
    // The URL dialect's repairs are no shapes for the graph dialect.
    this.vocabularies = { graph: new Vocabulary(this.classes), url: new Vocabulary(this.classes) };
    for (const capture of this.captures) {
      if (!capture.sent && !capture.accepted) continue;
      const root = this.read(capture, capture.accepted ?? '{"new":[],"set":[]}');
      this.vocabularies.url.learn(root);
      if (capture.sent) this.vocabularies.graph.learn(root);
    }
  }

  /** The root of the program that hopc would go on with. */
  read(capture, reply) {
    if (capture.dialect === "url") return nodesOfUrlReply(JSON.parse(reply), this.classes);
    return nodesOfGraph(capture.sent, JSON.parse(reply), this.classes);
  }

  /** How the program differs from any that hopc makes. */
  faultsIn(root, dialect) {
    const novelties = this.vocabularies[dialect].novelties(root);
    return novelties.length > 0 ? novelties : brokenForms(root, this.classes, this.release);
  }
}
