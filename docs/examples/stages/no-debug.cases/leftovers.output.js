function total(prices) {
  if (prices.length === 0) {}
  return prices.reduce((sum, price) => sum + price, 0);
}
