// Doubles.
const twice = (n) => n * 2;
