# Writes old idioms with the methods and operators that replaced them.

# `includes` also finds NaN and an array's holes, which `indexOf` never does.
- id: includes
  any:
    - $A.indexOf($B) !== -1
    - $A.indexOf($B) > -1
    - $A.indexOf($B) >= 0
  message: this asks whether $A includes $B
  fix: $A.includes($B)

- id: includes
  any:
    - $A.indexOf($B) === -1
    - $A.indexOf($B) < 0
  message: this asks whether $A lacks $B
  fix: '!$A.includes($B)'

- id: has-own
  pattern: Object.prototype.hasOwnProperty.call($OBJECT, $KEY)
  message: Object.hasOwn says the same
  fix: Object.hasOwn($OBJECT, $KEY)

- id: power
  pattern: Math.pow($BASE, $EXPONENT)
  message: there is an operator for this
  fix: $BASE ** $EXPONENT

- id: spread
  pattern: Object.assign({}, $SOURCE)
  message: this copies $SOURCE
  fix: '{ ...$SOURCE }'
