import { once } from 'node:events';
import type { Endpoint } from './endpoint.js';
import type { Status } from './errors.js';
import type { ObjectName } from './objects.js';
import { resourcePath } from './paths.js';
import { PODS } from './resources.js';

export interface ExecRequest {
  readonly pod: ObjectName;
  readonly container: string;
  readonly command: readonly string[];
  readonly milliseconds: number;
}

/** The command itself has failed, or has taken too long. Any other error may have kept it from running at all. */
export class CommandError extends Error {}

// The first byte of each message names its stream.
const STATUS_STREAM = 3;
const KEPT_CHARACTERS = 300;

/** Runs a command in a container. Unless it ends with 0, this throws, with the end of its output. */
export async function exec(endpoint: Endpoint, { pod, container, command, milliseconds }: ExecRequest): Promise<void> {
  const { WebSocket } = await import('ws');
  const url = new URL(endpoint.server.replace(/\/$/, '') + resourcePath(PODS, { ...pod, subresource: 'exec' }));
  url.search = new URLSearchParams({ container, stdout: 'true', stderr: 'true' }).toString();
  for (const argument of command) url.searchParams.append('command', argument);
  const { tls, headers } = await endpoint.credentials();
  const socket = new WebSocket(url, 'v4.channel.k8s.io', { ...tls, headers });
  let [output, answer] = ['', ''];
  socket.on('error', () => undefined);
  socket.on('message', (data: Buffer) => {
    const text = data.toString('utf8', 1);
    if (data[0] === STATUS_STREAM) answer += text;
    else output = (output + text).slice(-KEPT_CHARACTERS);
  });
  const signal = AbortSignal.timeout(milliseconds);
  try {
    await once(socket, 'close', { signal });
  } catch (error) {
    throw signal.aborted ? new CommandError(`it did not end within ${Math.ceil(milliseconds / 1000)} s`) : error;
  } finally {
    socket.terminate();
  }
  const { status, message = 'the connection closed before it ended' } = JSON.parse(answer || '{}') as Status & {
    status?: string;
  };
  if (status === 'Success') return;
  const text = [message, output.trim()].filter(Boolean).join(': ');
  throw status ? new CommandError(text) : new Error(text);
}
