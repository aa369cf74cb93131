import type { Finding } from './finding.js';
import { parseSyntax } from './syntax.js';
import { syntaxFinding } from './syntax-error.js';
import { readTree, type Tree } from './tree.js';

/** A document, or why it cannot be trusted. */
export type Read = { readonly tree: Tree } | { readonly findings: readonly Finding[] };

/** Leaves out empty documents. Throws Unreadable for a text that passes a limit. */
export function readDocuments(text: string): Read[] {
  const syntax = parseSyntax(text);
  const { documents, positionAt } = syntax;
  const aliased = { bytes: 0 };
  const read: Read[] = [];
  for (const { errors, contents } of documents) {
    const fault = syntaxFinding(errors, syntax);
    if (fault) {
      read.push({ findings: [fault] });
    } else if (contents) {
      const findings: Finding[] = [];
      const tree = readTree(contents, { positionAt, aliased, findings, anchors: new Map() });
      if (findings.length > 0) read.push({ findings });
      else if (tree.value !== null) read.push({ tree });
    }
  }
  return read;
}
