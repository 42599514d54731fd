class Square extends Shape {
  grow(n) {
    n *= 2;
    return super.grow(n ** 2);
  }
}
