import type { Duplex } from 'node:stream';

// A client pings every five seconds. A proxy that fails to pass a ping on drops the output that it has not read yet,
// and kubectl then reports success. So the end of a stream must fail no write, whether the client's or our own.

const LINGER_MILLISECONDS = 60_000;

/** Node destroys a socket at a failed write. Its reads end by themselves, after what the peer has sent. */
function ignoreFailedWrites(socket: Duplex): void {
  const [write, writev] = [socket._write.bind(socket), socket._writev?.bind(socket)];
  // With TLS, a write after one that has failed never ends.
  let hasFailed = false;
  const noting =
    (done: () => void) =>
    (error?: Error | null): void => {
      hasFailed ||= Boolean(error);
      done();
    };
  socket._write = (chunk, encoding, done) => (hasFailed ? done() : write(chunk, encoding, noting(done)));
  if (writev) socket._writev = (chunks, done) => (hasFailed ? done() : writev(chunks, noting(done)));
}

/** Ends our half, and discards what the client still sends until it has closed its own. */
function linger(client: Duplex): void {
  if (client.destroyed) return;
  client.unpipe().resume().end();
  const timer = setTimeout(
    () => (client.writableFinished ? client.destroy() : timer.refresh()),
    LINGER_MILLISECONDS,
  ).unref();
  client.once('close', () => clearTimeout(timer));
}

/** Joins the two sides of an exec, attach or port-forward as raw bytes, so SPDY and WebSocket are both served. */
export function joinUpgraded(server: Duplex, client: Duplex): void {
  ignoreFailedWrites(server);
  server.on('error', () => server.destroy()).once('close', () => linger(client));
  client.on('error', () => client.destroy()).once('close', () => server.end(() => server.destroy()));
  server.pipe(client);
  client.pipe(server);
}
