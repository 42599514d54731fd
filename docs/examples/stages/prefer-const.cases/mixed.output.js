const limit = 10;
let count = 0;
for (let step = 0; step < limit; step++) {
  const count = step * 2; // another `count`
  print(count);
}
count += 1;
