function area(box) {
  box.seen = true;
  return box.width * box.sides[0].length();
}
