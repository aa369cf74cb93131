import { Unreadable } from './finding.js';

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Takes what kubectl takes: UTF-8, or UTF-16 with a byte-order mark, as Windows PowerShell's `>` writes it. */
export function decode(bytes: Uint8Array): string {
  // kubectl also replaces a byte that is not UTF-8, so one in a comment does no harm.
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.includes('\0'))
    throw new Unreadable('not text in UTF-8, or in UTF-16 with a byte-order mark: save it as UTF-8');
  return text;
}
