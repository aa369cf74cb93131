import { type IncomingMessage, type OutgoingHttpHeaders, request as httpRequest } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { TLSSocket } from 'node:tls';
import { joinUpgraded } from '../upgraded.js';
import { isHttp2, type Request, type Response } from './responses.js';
import type { Identity } from './credentials.js';

type Headers = Record<string, string | string[]>;

const HOP_BY_HOP = /^(:.*|connection|keep-alive|proxy-connection|te|trailer|transfer-encoding|upgrade|expect)$/;
const FRONT_PROXY = /^x-remote-/;

/** A header loses the spaces at its ends, which would turn the group ` system:masters` into another. */
export const canForward = ({ user, groups }: Identity): boolean =>
  [user, ...groups].every((name) => name !== '' && name === name.trim() && !/\p{Cc}/u.test(name));

/** Node writes each character of a header as one byte. */
const inUtf8 = (text: string): string => Buffer.from(text).toString('latin1');

/** Those that are repeated stay so: the API server does not split `Impersonate-Group` at commas. */
function endToEnd(raw: readonly string[], isLeftOut: (name: string) => boolean = () => false): Headers {
  const headers = new Map<string, string | string[]>();
  for (let index = 0; index < raw.length; index += 2) {
    const [name, value] = [raw[index]?.toLowerCase() ?? '', raw[index + 1] ?? ''];
    const earlier = headers.get(name);
    if (!HOP_BY_HOP.test(name) && !isLeftOut(name))
      headers.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  return Object.fromEntries(headers);
}

function requestHeaders(request: Request, identity: Identity | undefined, isUpgrade: boolean): OutgoingHttpHeaders {
  const { headers, rawHeaders, socket } = request;
  // As at the API server, a certificate outranks a token.
  const isLeftOut = (name: string): boolean =>
    FRONT_PROXY.test(name) || name === 'content-length' || (!!identity && name === 'authorization');
  const hasBody = isHttp2(request) ? !request.stream.endAfterHeaders : !!headers['transfer-encoding'];
  const length = headers['content-length'];
  // Node would send the body of a DELETE with neither, and the API server would read it as a further request.
  const framing = length === undefined ? hasBody && { 'transfer-encoding': 'chunked' } : { 'content-length': length };
  return {
    ...endToEnd(rawHeaders, isLeftOut),
    host: String(headers[':authority'] ?? headers.host ?? 'kubernetes'),
    'x-forwarded-for': [headers['x-forwarded-for'] ?? [], socket.remoteAddress ?? []].flat().join(', '),
    ...(isUpgrade ? { connection: 'Upgrade', upgrade: headers.upgrade ?? '' } : { connection: 'close', ...framing }),
    ...(identity && {
      'x-remote-user': inUtf8(identity.user),
      'x-remote-group': identity.groups.map(inUtf8),
      'x-remote-extra-authentication.kubernetes.io%2fcredential-id': identity.credentialId,
    }),
  };
}

/** Resolves when the client has gone. */
async function splice({ rawHeaders }: IncomingMessage, server: Duplex, client: Duplex): Promise<void> {
  const lines = rawHeaders.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
  client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`, 'latin1');
  joinUpgraded(server, client);
  if (!client.closed) await new Promise((resolve) => client.once('close', resolve));
}

export interface Forwarded {
  readonly request: Request;
  readonly response: Response;
  /** The client's connection, if it asks for an upgrade. */
  readonly upgrade?: Duplex;
  /** Given if, and only if, the connection to the API server has the front proxy's certificate. */
  readonly identity: Identity | undefined;
}

/** Sends one request over a connection of its own, and returns the answer as it comes. */
export async function forward({ request, response, upgrade, identity }: Forwarded, server: TLSSocket): Promise<void> {
  response.once('close', () => server.destroy());
  const outgoing = httpRequest({
    createConnection: () => server,
    method: request.method,
    path: request.url,
    headers: requestHeaders(request, identity, !!upgrade),
  });
  const answered = new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.on('error', reject).on('response', resolve);
    outgoing.on('upgrade', (answer, socket, head) => {
      socket.unshift(head);
      resolve(answer);
    });
  });
  if (upgrade) outgoing.end();
  else request.pipe(outgoing);
  const answer = await answered;
  // Only now: after a refusal the client's bytes would be requests, with the front proxy's certificate.
  if (upgrade && answer.statusCode === 101) return splice(answer, server, upgrade);
  response.writeHead(answer.statusCode ?? 502, endToEnd(answer.rawHeaders));
  // A watch may have nothing to say for a long time.
  if (!isHttp2(request)) response.flushHeaders?.();
  await pipeline(answer, response);
}
