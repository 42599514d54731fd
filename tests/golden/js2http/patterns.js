const { [keys.first]: first = fallback.value, ...others } = box.parts;
[box.left, ...box.rest] = others;
for (box.key in table);
async function open({ lid }, hinge = lid.hinge) {
  delete lid?.[hinge.name].lock;
  return (await lid.label`on ${hinge.side}`).text;
}
class Safe extends Box {
  #code = this.serial;
  same(other) {
    return #code in other && other?.#code === super.code.digits;
  }
}
with (box) lid.open();
