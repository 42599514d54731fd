// Lists the variables and functions that nothing reads, as messages and as the report `unused`

/** @type {import("hopc").Stage} */
export default function ({ bindings, note, placeOf, report }) {
  const unused = bindings()
    .all()
    .filter(({ kind }) => ["var", "let", "const", "function"].includes(kind))
    .filter(({ reads, exported, dynamic }) => reads.length === 0 && !exported && !dynamic)
    .filter(({ name }) => !name.startsWith("%")); // hopc's own temporaries
  for (const { name, declarations } of unused) note(declarations[0], `${name} is never read`);
  report(
    "unused",
    unused.map(({ name, declarations }) => ({ name, ...placeOf(declarations[0]) })),
  );
}
