import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';

export interface DiagnosticsOptions {
  /** Default: every address. */
  readonly host?: string;
  readonly port: number;
  readonly registry: Registry;
  readonly isReady: () => boolean;
}

/** Serves `/healthz`, `/readyz` and `/metrics`. Health does not depend on the host's API: a restart would not cure it. */
export async function serveDiagnostics({ host, port, registry, isReady }: DiagnosticsOptions): Promise<Server> {
  const server = createServer((request, response) => {
    const send = (status: number, body: string, type = 'text/plain'): void => {
      response.writeHead(status, { 'content-type': type }).end(body);
    };
    const path = request.url?.split('?')[0];
    if (path === '/healthz' || (path === '/readyz' && isReady())) send(200, 'ok\n');
    else if (path === '/readyz') send(503, 'the caches are not filled yet\n');
    else if (path !== '/metrics') send(404, 'not found\n');
    else {
      registry.metrics().then(
        (text) => send(200, text, registry.contentType),
        () => send(500, 'cannot collect metrics\n'),
      );
    }
  });
  await once(server.listen(port, host), 'listening');
  return server;
}
