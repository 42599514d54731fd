const { statSync } = require("fs");

exports.size = async (path) => statSync(path).size;
exports.faked = async (path, statSync) => statSync(path).size;
