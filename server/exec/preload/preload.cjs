// Node requires this in each process and worker of a `hopstage exec`.
"use strict";

if (process.env.HOPSTAGE_EXEC) {
  require("./loaders.cjs").hookLoaders();
  require("./runners.cjs").hookRunners();
  require("./stacks.cjs").mapStacks(Error);
}
