function total(prices) {
  console.debug("prices", prices);
  if (prices.length === 0) debugger;
  return prices.reduce((sum, price) => sum + price, 0);
}
