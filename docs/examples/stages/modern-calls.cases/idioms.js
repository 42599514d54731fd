const known = names.indexOf(name) !== -1;
const fresh = (seen || []).indexOf(id) < 0;
const side = Math.pow(Math.pow(a, 2) + Math.pow(-b, 2), 0.5);
if (Object.prototype.hasOwnProperty.call(options, "port")) use(() => Object.assign({}, options));
