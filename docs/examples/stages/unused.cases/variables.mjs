const used = 1;
let written = used;
written = 2;
export function shared() {}
