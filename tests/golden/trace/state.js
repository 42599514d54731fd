function counter(count) {
  return ([step]) => (count += step);
}

class Account {
  #cents = 0;
  largest(all) {
    let best = this.#cents++;
    for (const each of all) if (each > best) best = each;
    return best;
  }
}
