# Removes what was left from debugging.
- pattern: console.debug($$$ARGS);
  message: debugging output
  severity: error
  fix: ""

- id: no-debugger
  pattern: debugger;
  message: this stops the program
  severity: error
  fix: ""
