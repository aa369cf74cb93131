import { Composer, CST, type Document, Lexer, LineCounter, Parser } from 'yaml';
import { type Position, Unreadable } from './finding.js';
import { MAX_BYTES, MAX_DEPTH, MAX_TOKENS, TOO_LARGE } from './limits.js';

export interface Syntax {
  /** What the offsets are in. */
  readonly text: string;
  readonly documents: Iterable<Document.Parsed>;
  readonly positionAt: (offset: number) => Position;
}

/** Whether the document so far is one whole `{...}`. */
function hasWholeObject({ stack: [document, open, deeper] }: Parser): boolean {
  const root = open ?? (document?.type === 'document' ? document.value : undefined);
  return !deeper && root?.type === 'flow-collection' && root.end.length > 0;
}

/** Feeds the parser by hand, to stop it at a limit before it has built anything large. */
function* tokensOf(text: string, parser: Parser, positionAt: Syntax['positionAt']): Generator<CST.Token> {
  const isJson = text.trimStart().startsWith('{');
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++count > MAX_TOKENS) throw new Unreadable('too many values for one file: split it', positionAt(parser.offset));
    if (parser.stack.length > MAX_DEPTH) {
      throw new Unreadable(`nested more than ${MAX_DEPTH} levels deep`, positionAt(parser.offset));
    }
    // kubectl takes JSON objects one after another, as jq prints them.
    if (isJson && lexeme === '{' && hasWholeObject(parser)) {
      yield* parser.end();
      yield* parser.next(CST.DOCUMENT);
    }
    for (const token of parser.next(lexeme)) {
      yield token;
      // The parser has lost its place, and would make an error of every token that follows.
      if (token.type === 'error') return;
    }
  }
  yield* parser.end();
}

/** Every scalar is left a string, and aliases, merges and duplicate keys are left as they are written. */
export function parseSyntax(saved: string): Syntax {
  if (Buffer.byteLength(saved) > MAX_BYTES) throw new Unreadable(TOO_LARGE);
  // Files that were joined with cat have a byte-order mark each.
  const text = saved.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
  const lines = new LineCounter();
  lines.addNewLine(0);
  const positionAt = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col };
  };
  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, merge: false, uniqueKeys: false });
  // Forced, so that a fault outside any document has one to be reported on.
  const documents = composer.compose(tokensOf(text, new Parser(lines.addNewLine), positionAt), true, text.length);
  return { text, documents, positionAt };
}
