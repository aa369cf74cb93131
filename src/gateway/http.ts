import type { IncomingMessage } from 'node:http';

/** An answer other than success. The tenant's API server shows its text to the user. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

// The API server's own limit is 3 MiB an object, and a review holds two.
const LARGEST_BYTES = 7 << 20;

export async function readBody(message: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of message as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_BYTES) throw new HttpError(413, 'the request body is larger than 7 MiB: send a smaller object');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export function parseBody(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new HttpError(400, 'the body is not JSON');
  }
}

export function parsePath(text: string): { path: string; query: URLSearchParams } {
  const [path = '', ...query] = text.split('?');
  return { path, query: new URLSearchParams(query.join('?')) };
}
