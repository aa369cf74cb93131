import { type Document, Lexer, LineCounter, parseAllDocuments, type YAMLError } from 'yaml';
import * as problems from './problems.js';
import { type PositionAt, readTree, type Tree } from './tree.js';

/** A document, or why it cannot be trusted. */
export type ParsedDocument = { readonly tree: Tree } | { readonly diagnostics: readonly problems.Diagnostic[] };

/** Scalars, merges and duplicate keys are left to `readTree`, since Kubernetes has its own rules for each. */
const AS_WRITTEN = {
  schema: 'failsafe',
  resolveKnownTags: false,
  merge: false,
  uniqueKeys: false,
  prettyErrors: false,
};

/**
 * Counts tokens and levels, since the parser has no limit on either. Returns the offsets between which to parse:
 * the whole text, or each of a row of JSON objects, which kubectl takes as jq prints them.
 */
function partOffsets(text: string, positionAt: PositionAt): number[] {
  const isJson = text.trimStart().startsWith('{');
  const starts = [0];
  let [count, offset, depth, levelsOnLine, previous] = [0, 0, 0, 0, ''];
  for (const token of new Lexer().lex(text)) {
    if (++count > problems.MAX_TOKENS)
      throw new problems.UnreadableError('too many values for one file: split it', positionAt(offset));
    if (isJson && token === '{' && depth === 0 && previous === '}') starts.push(offset);
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (token === '\n') levelsOnLine = 0;
    if (depth === 0 && /^[-?:]$/.test(token)) levelsOnLine++;
    if (Math.max(depth, levelsOnLine) > problems.MAX_DEPTH)
      throw new problems.UnreadableError(problems.TOO_DEEP, positionAt(offset));
    // The parser would make an error of each further stray bracket.
    if (depth < -problems.MAX_DEPTH) return [...starts, offset];
    // The lexer's own markers are not in the text.
    if (!text.startsWith(token, offset)) continue;
    offset += token.length;
    if (/^[^\s#]/.test(token)) previous = token;
  }
  return [...starts, text.length];
}

function syntaxAdvice({ code, message }: YAMLError, line: string): string {
  if (line.startsWith('```')) return 'remove the Markdown fence';
  if (line.includes('\u00A0')) return 'this line has a no-break space, as text from a web page may: use a plain one';
  if (line.trimStart().startsWith('//')) return 'a comment starts with #, and JSON has none';
  if (code === 'TAB_AS_INDENT') return 'indent with spaces, not tabs';
  if (message.includes('sufficiently indented'))
    return 'close the bracket, and indent all inside it deeper than its key';
  if (message.startsWith('Missing closing')) return 'close the quote, and indent its further lines deeper than its key';
  const misaligned = code === 'BLOCK_AS_IMPLICIT_KEY' || code === 'MULTILINE_IMPLICIT_KEY';
  return misaligned
    ? 'check the indentation here and on the next line, and that a key ends in ": " and a value with ": " is quoted'
    : problems.shorten(message);
}

function parsePart(part: string, positionAt: PositionAt): Pick<Document.Parsed, 'errors' | 'contents'>[] {
  try {
    const documents = parseAllDocuments(part, AS_WRITTEN);
    return 'empty' in documents ? [{ errors: documents.errors, contents: null }] : documents;
  } catch (error) {
    // The parser recurses, so thousands of levels overflow the stack.
    throw error instanceof RangeError ? new problems.UnreadableError(problems.TOO_DEEP, positionAt(0)) : error;
  }
}

/** Leaves out empty documents. Throws UnreadableError for a text that passes a limit. */
export function readDocuments(saved: string): ParsedDocument[] {
  if (Buffer.byteLength(saved) > problems.MAX_BYTES) throw new problems.UnreadableError(problems.TOO_LARGE);
  // Files that were joined with cat have a byte-order mark each.
  const text = saved.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
  const lines = text.split('\n');
  const counter = new LineCounter();
  for (const { index } of text.matchAll(/^|(?<=\n)/g)) counter.addNewLine(index);
  const positionsFrom =
    (start: number): PositionAt =>
    (offset) => {
      const { line, col } = counter.linePos(start + offset);
      return { line, column: col };
    };
  const offsets = partOffsets(text, positionsFrom(0));
  const aliased = { bytes: 0 };
  return offsets.slice(0, -1).flatMap((start, index) => {
    const positionAt = positionsFrom(start);
    return parsePart(text.slice(start, offsets[index + 1]), positionAt).flatMap(
      ({ errors, contents }): ParsedDocument[] => {
        // Later errors mostly follow from the first. Kubernetes takes a comment with no space before it.
        const error = errors.find(({ message }) => !message.startsWith('Comments must be separated'));
        if (error) {
          const at = positionAt(error.pos[0]);
          if (error.code === 'RESOURCE_EXHAUSTION') throw new problems.UnreadableError(problems.TOO_DEEP, at);
          return [{ diagnostics: [{ ...at, message: `not YAML: ${syntaxAdvice(error, lines[at.line - 1] ?? '')}` }] }];
        }
        const diagnostics: problems.Diagnostic[] = [];
        const tree = contents && readTree(contents, { positionAt, aliased, diagnostics, anchors: new Map(), depth: 0 });
        if (diagnostics.length > 0) return [{ diagnostics }];
        return tree && tree.value !== null ? [{ tree }] : [];
      },
    );
  });
}
