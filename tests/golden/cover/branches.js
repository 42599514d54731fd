"use strict";
function sign(n, zero = 0) {
  if (n > 0) return 1;
  else if (n < 0 && !Object.is(n, -0)) return -1;
  return n ? NaN : zero;
}
rows: for (const [key, value = () => {}] of entries) {
  switch (key) {
    case "skip":
      continue rows;
    default:
  }
}
var first = sign(1), second = sign(2), named = function () {};
