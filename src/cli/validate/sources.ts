import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { MAX_BYTES, TOO_LARGE, UnreadableError } from './problems.js';

/** The files that one `-f` names. As in kubectl, an extension matters only inside a directory. */
export async function filesOf(path: string, recursive: boolean): Promise<string[]> {
  if (path === '-') return [path];
  if (/^https?:\/\//.test(path)) throw new Error(`validate works offline: download ${path}, or pipe it to -f -`);
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new Error(`the path "${path}" does not exist`) : error;
  });
  if (!found.isDirectory()) return [path];
  const files = (await readdir(path, { recursive, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && /\.(ya?ml|json)$/.test(entry.name))
    .map(({ parentPath, name }) => join(parentPath, name));
  if (files.length > 0) return files.sort();
  throw new Error(`"${path}" has no .yaml, .yml or .json file${recursive ? '' : '; -R looks in its subdirectories'}`);
}

/** Counts as it reads, since a pipe has no size to ask for and may have no end. */
export async function readBounded(stream: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new UnreadableError(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export const bytesOf = (file: string): Promise<Uint8Array> =>
  readBounded(file === '-' ? process.stdin : createReadStream(file));

/** Takes what kubectl takes: UTF-8, or UTF-16 with a byte-order mark, as Windows PowerShell's `>` writes it. */
export function decode(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  if (text.includes('\0'))
    throw new UnreadableError('not text in UTF-8, or in UTF-16 with a byte-order mark: save it as UTF-8');
  return text;
}
