// The build puts CodeMirror 5 here, as codemirror.js and codemirror.css. It defines a global.
export {};

declare global {
  interface Window {
    CodeMirror: typeof import("../../../tests/node_modules/@types/codemirror");
  }
}
