;
console.log("ready");
logger.debug("not the console");
