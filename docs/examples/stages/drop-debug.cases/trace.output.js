;
console.debug("stays");
