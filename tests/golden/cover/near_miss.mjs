// Nothing here is a statement that runs.
import { a } from "./a.mjs";
let unset;
class Empty {}
export default a;
