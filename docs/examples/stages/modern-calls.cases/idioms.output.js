const known = names.includes(name);
const fresh = !(seen || []).includes(id);
const side = (a ** 2 + (-b) ** 2) ** 0.5;
if (Object.hasOwn(options, "port")) use(() => ({ ...options }));
