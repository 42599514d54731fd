const square = (n) => n * n; // comments stay
const area = 2 * (3 + 4);
