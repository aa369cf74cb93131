import { once } from 'node:events';
import { connect } from 'node:net';

const TIMEOUT_MILLISECONDS = 1000;

export async function acceptsConnection(host: string | undefined, port: number): Promise<boolean> {
  const socket = connect({ host, port }).on('error', () => undefined);
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
