function total(cart, ...extras) {
  function price(item) { return item.sale ? item.sale : 10; }
  try { cart.items.first().add(1, price(cart), ...extras); } catch (error) { throw error; }
  cart.seen[cart.next()] += 1;
}
async function later(x) { return await x; }
