# Declares with const what is never assigned again.
- pattern: let $NAME = $VALUE;
  constraints:
    NAME:
      binding: { reassigned: false }
  message: $NAME never changes
  fix: const $NAME = $VALUE;
