import type { IncomingMessage } from 'node:http';
import { Rejection } from './rejection.js';

// The API server's own limit is 3 MiB an object, and a review holds two.
const LARGEST_BYTES = 7 << 20;

export async function readBody(message: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of message as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_BYTES) throw new Rejection(413, 'the body is too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export function parseBody(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new Rejection(400, 'the body is not JSON');
  }
}
