import type { YAMLError } from 'yaml';
import { type Finding, shorten } from './finding.js';
import type { Syntax } from './syntax.js';

/** Kubernetes takes a comment with no space before it, and our parser reads on correctly. */
const isHarmless = ({ message }: YAMLError): boolean => message.startsWith('Comments must be separated');

function advice({ code, message }: YAMLError, line: string): string {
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
    : shorten(message);
}

/** Only the first of a document's errors, since the rest mostly follow from it. */
export function syntaxFinding(errors: readonly YAMLError[], { text, positionAt }: Syntax): Finding | undefined {
  const error = errors.find((one) => !isHarmless(one));
  if (!error) return undefined;
  const [offset] = error.pos;
  const at = positionAt(offset);
  const end = text.indexOf('\n', offset);
  const line = text.slice(offset - at.column + 1, end < 0 ? undefined : end);
  return { ...at, message: `not YAML: ${advice(error, line)}` };
}
