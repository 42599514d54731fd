// Keeps hopc's optimiser out of one function: no-optimize;name=NAME
//
// hopc reads J2SFun.optimize: where it is false, the function's calls are not inlined, and its
// array accesses and constructor body are not specialised. The stage is in Hop's own style.
const hopc = require("hopc");

/** @type {import("hopc").Stage} */
module.exports = function ({ ast, options }) {
  const program = hopc.intern(ast);
  const walker = new hopc.HopcAstWalker();
  walker.J2SFun = function (node) {
    if (node.name.__symbol__ === options.name) {
      node.optimize = false;
      console.log(`${options.name} will not be optimised`);
    }
    return walker.walk(node);
  };
  return walker.walk(program);
};
