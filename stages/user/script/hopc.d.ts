// What a stage in JavaScript can use. `hopstage types` writes this file.
//
// A stage gets the program as it was written. One that has `export const tree = "hopc"` gets
// hopc's own graph instead, whose classes `hopstage types --tree hopc` describes.

declare const hop: { readonly hopc: "hopc" };

declare module "@hop/hopc" {
  export * from "hopc";
}

declare module "hopc" {
  import type { Classes, J2SExpr, J2SNode, J2SProgram, J2SStmt } from "hopc/ast";

  /** A Scheme symbol. `==` and `${}` see its text. A field that holds one also takes a string. */
  export interface Sym {
    __symbol__: string;
  }

  export interface Ast {
    __ast__: J2SProgram;
  }

  /** Takes a node's place: null removes it, and nothing keeps it. */
  export type Replacement = J2SNode | (J2SNode | J2SNode[])[] | null | void;

  /** A class with no handler uses its nearest ancestor's. */
  export type Handlers = {
    [Name in keyof Classes]?: (node: Classes[Name], ...extra: any[]) => Replacement;
  };

  export interface HopcAstWalker extends Handlers {}
  export class HopcAstWalker {
    constructor(handlers?: Handlers & ThisType<HopcAstWalker>);
    /** Walks a node's children, or the whole of an ast or an array. */
    walk<Subject extends Ast | J2SNode | J2SNode[]>(subject: Subject, ...extra: any[]): Subject;
    /** Gives the node itself to its handler. */
    walkNode(node: J2SNode, ...extra: any[]): J2SNode;
  }

  /** Calls each node's handler after its children's, at any depth. */
  export function rewrite(subject: Ast, handlers: Handlers): Ast;
  export function rewrite(subject: J2SNode, handlers: Handlers): J2SNode;
  export function rewrite(subject: J2SNode[], handlers: Handlers): J2SNode[];
  /** Takes the stage's `ast`, or what `extern` gave, as text or parsed. */
  export function intern(ast: Ast | J2SProgram | string | { hopstage: number }): Ast;
  /** Hop's nested `{ __ast__: tree }`, or else the flat JSON form. */
  export function extern(ast: Ast | J2SProgram, form?: "nested" | "json"): string;
  /** The classes, which `require(hopc.ast)` also gives. */
  export const ast: typeof import("hopc/ast") & "hopc/ast";

  export interface Scope {
    kind: "program" | "own-name" | "parameters" | "body" | "block" | "catch" | "with" | "client";
    node: J2SNode;
    strict: boolean;
    parent: Scope | undefined;
  }

  /** In bytes of the source, from 0. `end` is the one after the last. */
  export interface Span {
    begin: number;
    end: number;
  }

  export interface Comment extends Span {
    /** With its delimiters. */
    text: string;
  }

  export interface Binding {
    name: string;
    kind:
      | "var"
      | "let"
      | "const"
      | "function"
      | "service"
      | "class"
      | "parameter"
      | "catch"
      | "import"
      | "arguments"
      | "global";
    /** A global has none. */
    scope: Scope | undefined;
    declarations: J2SNode[];
    /** `+=` and `++` are among both the reads and the writes. */
    reads: J2SNode[];
    writes: J2SNode[];
    /** Used in a function within its own. */
    captured: boolean;
    reassigned: boolean;
    exported: boolean;
    /** A `with` or an `eval` may reach it. */
    dynamic: boolean;
  }

  /** The program as it was when `bindings()` was called. */
  export interface Bindings {
    all(): Binding[];
    /** What a node declares or uses. */
    of(node: J2SNode): Binding | undefined;
    scopeOf(node: J2SNode): Scope | undefined;
    /** The declared binding that a name would mean at that node. */
    lookup(name: string, at: J2SNode): Binding | undefined;
  }

  /** A string, number or boolean is that literal, and a symbol is a name. */
  export type Filling = J2SNode | J2SNode[] | Sym | string | number | boolean;
  export type Template<Result> = (
    parts: TemplateStringsArray | string,
    ...fillings: Filling[]
  ) => Result;

  type Letters<Text> = Text extends `${infer First}${infer Rest}` ? First | Letters<Rest> : never;
  type HoleLetter = Letters<"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_">;
  type HoleName<
    Text,
    Name extends string = "",
  > = Text extends `${infer First extends HoleLetter}${infer Rest}`
    ? HoleName<Rest, `${Name}${First}`>
    : Exclude<Name, "" | `_${string}`>;
  /** `$$$REST` takes an array. `$A` takes a node, or a symbol where only a name can stand. */
  export type Holes<Pattern, Found = {}> = string extends Pattern
    ? Record<string, any>
    : Pattern extends `${string}$${infer Rest}`
      ? Rest extends `$$${infer List}`
        ? Holes<List, Found & Record<HoleName<List>, J2SNode[]>>
        : Holes<Rest, Found & Record<HoleName<Rest>, J2SNode & Sym>>
      : Found;

  export interface Finding {
    /** The default is "warning". An error fails the run. */
    severity?: "error" | "warning" | "note";
    /** What `hopstage-ignore` names. The default is the stage's name. */
    code?: string;
    message: string;
    /** Text takes the place of the finding's own range, as does an edit with no `at`. */
    fix?: string | { description?: string; edits: { at?: J2SNode | Span; text: string }[] };
  }

  export interface Context {
    /** Also has the classes, as in `new ast.J2SNull(loc)`. */
    ast: Ast & typeof import("hopc/ast");
    program: J2SProgram;
    /** The compiler's, with keys such as ":optim". */
    config: Record<string, any>;
    options: Record<string, string | undefined>;
    file: string;
    release: "3.3" | "3.7";
    /** The one that the stage got: past `symbol` there is only hopc's. */
    tree: "written" | "hopc";
    /** The URL dialect does not bring it. */
    readonly source: string | undefined;
    hopc: typeof import("hopc");

    message(...parts: unknown[]): void;
    /** A message with the node's place. */
    note(at: J2SNode, ...parts: unknown[]): void;
    /** With no place, it is about the whole file. */
    finding(at: J2SNode | Span | null | undefined, finding: Finding): void;
    /** Anything but text and bytes is written as JSON. */
    report(name: string, body: unknown, contentType?: string): void;
    /** For later stages of the pipeline. */
    annotate(node: J2SNode, name: string, value: Filling | unknown[] | bigint | null): void;
    annotation(node: J2SNode, name: string): any;
    placeOf(
      node: J2SNode,
    ): { file: string; offset: number; line?: number; column?: number } | undefined;
    /** These three tell of the source as it arrived. A node that a stage made has none of them. */
    spanOf(node: J2SNode): Span | undefined;
    textOf(node: J2SNode): string | undefined;
    commentsOf(node: J2SNode): { leading: Comment[]; trailing: Comment[] };
    parentOf(node: J2SNode): J2SNode | undefined;
    /** Also removes a statement that this leaves empty. */
    remove(node: J2SNode): void;
    /** Beside the statement that `node` is or is in. */
    insertBefore(node: J2SNode, ...statements: (J2SStmt | J2SStmt[])[]): void;
    insertAfter(node: J2SNode, ...statements: (J2SStmt | J2SStmt[])[]): void;

    /** What each hole took, by its name less the `$`; null if the node does not match. */
    match<Pattern extends string>(node: J2SNode | false, pattern: Pattern): Holes<Pattern> | null;

    bindings(): Bindings;
    freshName(hint?: string): Sym;
    /** Throws, having changed nothing, if any name could then mean something else. */
    rename(node: J2SNode, name: string | Sym): void;

    /** Tags for templates, whose nodes take the position of `at`. */
    expression(at: J2SNode): Template<J2SExpr>;
    statement(at: J2SNode): Template<J2SStmt>;
    statements(at: J2SNode): Template<J2SStmt[]>;
  }

  export type Stage = (
    context: Context,
  ) => Ast | J2SProgram | void | Promise<Ast | J2SProgram | void>;
}
