function show(console, box) {
  return box.size;
}
