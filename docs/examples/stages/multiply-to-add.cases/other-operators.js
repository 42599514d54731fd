let n = 2 ** 3;
n *= 2;
