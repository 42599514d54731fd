function listen(port, host, options) {
  options ||= {};
  return open(port ?? 80, host || findHost());
}
