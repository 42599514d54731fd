function outer(a) {
  return () => a + b;
}
