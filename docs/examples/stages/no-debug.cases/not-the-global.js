function report(console) {
  console.debug("this is the caller's logger");
}
// hopstage-ignore no-debug -- asked for by the operators
console.debug("started");
