function listen(port, host, options) {
  options = options || {};
  return open(port != null ? port : 80, host ? host : findHost());
}
