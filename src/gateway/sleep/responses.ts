import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Http2ServerRequest } from 'node:http2';
import type { Writable } from 'node:stream';

export type Request = IncomingMessage | Http2ServerRequest;

/** What the responses of HTTP/1.1 and HTTP/2 have in common. */
export interface Response extends Writable {
  readonly headersSent: boolean;
  setHeader(name: string, value: string): unknown;
  writeHead(code: number, headers: OutgoingHttpHeaders): unknown;
  flushHeaders?: () => void;
}

export const isHttp2 = (request: Request): request is Http2ServerRequest => request.httpVersionMajor === 2;

const REASONS = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  429: 'TooManyRequests',
  503: 'ServiceUnavailable',
};

export function send(response: Response, code: number, body: string, type = 'application/json'): void {
  response.writeHead(code, { 'content-type': type });
  response.end(body);
}

export function refuse(response: Response, code: keyof typeof REASONS, message: string): void {
  const status = { apiVersion: 'v1', kind: 'Status', status: 'Failure', reason: REASONS[code], code, message };
  send(response, code, JSON.stringify(status));
}

/** Has the client dial again for its next request, which may then reach an API server. Call it before answering. */
export function endConnection(request: Request, response: Response): void {
  if (isHttp2(request)) request.stream.session?.close();
  else response.setHeader('connection', 'close');
}
