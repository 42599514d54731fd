console.trace("here");
console.debug("stays");
