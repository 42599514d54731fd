// The stages in tests/stages, none of which should change what any program does.
import { basename, join } from "node:path";
import { filesIn, root } from "./hopstage.mjs";

export const harmlessFolder = join(root, "tests/stages");
export const harmlessStages = filesIn(harmlessFolder, ".mjs").map((path) => basename(path, ".mjs"));
