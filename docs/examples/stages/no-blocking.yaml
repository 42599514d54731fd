# Finds calls that stop the event loop, in functions that could await instead.
- any:
    - $MODULE.$CALL($$$)
    - $CALL($$$)
  constraints:
    MODULE:
      any:
        - binding: { from: fs }
        - binding: { from: "node:fs" }
    CALL:
      regex: ^\w+Sync$
      any:
        - kind: J2SString
        - binding: { from: fs }
        - binding: { from: "node:fs" }
  inside:
    any:
      - async function $_($$$) { $$$ }
      - async ($$$) => { $$$ }
      - async ($$$) => $_
  message: $CALL blocks, and this function could await
  severity: error
