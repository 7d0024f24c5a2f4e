/** @typedef {{names: string[], comment: RegExp[], string: RegExp[], meta: RegExp[], keywords: string, literals: string}} Syntax */

/** The CSS class of each kind of token; highlight returns indexes into this. */
export const tokenClasses = ["", "comment", "string", "meta", "number", "call", "keyword", "literal"];
const maxHighlightedLength = 2_000_000;

// Closing delimiters are optional, so that an unclosed string or comment is scanned only once.
const hashComment = /#.*/;
const slashComments = [/\/\/.*/, /\/\*[^]*?(?:\*\/|$)/];
const doubleQuoted = /"(?:[^"\\\n]|\\[^])*"?/;
const singleQuoted = /'(?:[^'\\\n]|\\[^])*'?/;

/** @type {Syntax[]} */
const syntaxes = [
  {
    names: ["python", "py"],
    comment: [hashComment],
    string: [/"""(?:[^\\]|\\[^]?)*?(?:"""|$)/, /'''(?:[^\\]|\\[^]?)*?(?:'''|$)/, doubleQuoted, singleQuoted, /\b[rbfuRBFU]{1,2}(?=["'])/],
    meta: [/@[\w.]+/],
    keywords: `and as assert async await break class continue def del elif else except finally for from global if import in is
      lambda nonlocal not or pass raise return try while with yield`,
    literals: "True False None self cls",
  },
  {
    names: ["javascript", "typescript", "js", "jsx", "ts", "tsx"],
    comment: slashComments,
    string: [doubleQuoted, singleQuoted, /`(?:[^`\\]|\\[^])*`?/, /(?<=[=(,:!&|?] ?)\/(?:[^/\\\n]|\\.){1,200}\/[a-z]*/],
    meta: [/@[\w.]+/],
    keywords: `abstract as async await break case catch class const continue declare default delete do else enum export extends
      finally for from function if implements import in instanceof interface keyof let namespace new of private protected
      public readonly return satisfies static switch throw try type typeof var void while yield`,
    literals: "true false null undefined this super NaN Infinity",
  },
  {
    names: ["go"],
    comment: slashComments,
    string: [doubleQuoted, singleQuoted, /`[^`]*`?/],
    meta: [],
    keywords: `break case chan const continue default defer else fallthrough for func go goto if import interface map package
      range return select struct switch type var`,
    literals: "true false nil iota",
  },
  {
    names: ["ruby", "rb"],
    comment: [hashComment, /(?<![^\n])=begin[^]*?(?:\n=end|$)/],
    string: [doubleQuoted, singleQuoted, /(?<=[=(,~] ?)\/(?:[^/\\\n]|\\.){1,200}\/[a-z]*/],
    meta: [/(?:@@?|\$|(?<![:\w]):)[A-Za-z_]\w*/],
    keywords: `alias and begin break case class def do else elsif end ensure for if in module next not or raise redo require
      rescue retry return then unless until when while yield`,
    literals: "true false nil self super",
  },
  {
    names: ["rust", "rs"],
    comment: slashComments,
    string: [/\bb?r#+"[^]*?(?:"#+|$)/, /\bb?r"[^"]*"?/, /"(?:[^"\\]|\\[^])*"?/, /'(?:[^'\\\n]|\\.[^'\n]{0,8})'/],
    meta: [/#!?\[[^\]\n]*\]?/, /'[A-Za-z_]\w*/],
    keywords: `as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod move mut pub
      ref return static struct trait type unsafe use where while`,
    literals: "true false self Self None Some Ok Err",
  },
];

/**
 * Gives the kind of token that each UTF-16 unit of the source belongs to. An unknown language stays plain.
 * @param {string} source
 * @param {string} language
 */
export function highlight(source, language) {
  const kinds = new Uint8Array(source.length);
  const syntax = syntaxes.find(({ names }) => names.includes(language.toLowerCase()));
  if (!syntax || source.length > maxHighlightedLength) return kinds;

  const groups = [syntax.comment, syntax.string, syntax.meta, [/\d\w*(?:\.\d\w*)?/], [/[A-Za-z_$\u0080-\uffff][\w$\u0080-\uffff]*/]];
  const token = new RegExp(groups.map((group) => `(${group.map((rule) => rule.source).join("|") || "(?!)"})`).join("|"), "g");
  const [call, keyword, literal] = ["call", "keyword", "literal"].map((name) => tokenClasses.indexOf(name));
  const reserved = new Map();
  for (const word of syntax.keywords.split(/\s+/)) reserved.set(word, keyword);
  for (const word of syntax.literals.split(/\s+/)) reserved.set(word, literal);

  for (const match of source.matchAll(token)) {
    const end = match.index + match[0].length;
    let kind = match.findIndex((text, group) => group > 0 && text !== undefined);
    if (kind === groups.length) kind = reserved.get(match[0]) ?? (source[end] === "(" ? call : 0);
    kinds.fill(kind, match.index, end);
  }
  return kinds;
}
