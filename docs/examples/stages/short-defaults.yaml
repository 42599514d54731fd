# Gives defaults with ?? and the logical assignments.
- any:
    - '$A !== null && $A !== undefined ? $A : $B'
    - '$A === null || $A === undefined ? $B : $A'
    - '$A != null ? $A : $B'
    - '$A == null ? $B : $A'
  message: $B is the default of $A
  fix: $A ?? $B

- pattern: '$A ? $A : $B'
  message: $A is written twice
  fix: $A || $B

- pattern: $A = $A || $B
  message: $A is written twice
  fix: $A ||= $B
