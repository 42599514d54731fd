// Medians and their spread, for contenders that take turns so that a busy moment costs each of them.

export const quantile = (numbers, share) => [...numbers].sort((a, b) => a - b)[Math.floor(numbers.length * share)];
export const median = (numbers) => quantile(numbers, 0.5);

/** The median and the middle half, as "2.1 (2 to 2.3)"; a dash if a contender gave no figure. */
export function withSpread(numbers) {
  if (!numbers.every((number) => Number.isFinite(number) && number > 0)) return "-";
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => Number(quantile(numbers, share).toPrecision(3)));
  return `${middle} (${low} to ${high})`;
}

/** Round by round. */
export const ratios = (above, below) => above.map((number, round) => number / below[round]);

export function millisecondsOf(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The median of at least three runs, in milliseconds. */
export function medianTime(work, seconds) {
  const times = [];
  for (const end = performance.now() + seconds * 1000; times.length < 3 || performance.now() < end; ) {
    times.push(millisecondsOf(work));
  }
  return median(times);
}

/** Calls each function of an object in every round, and gives the lists of their figures. */
export async function inTurns(rounds, contenders) {
  const figures = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(contenders)) figures[name].push(await measure());
  }
  return figures;
}
