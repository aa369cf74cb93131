import { aborted } from '../../kube/clock.js';
import type { Host } from '../host/host.js';

/** Throws at the signal. The wait gets no more answers from the host then, so it prints nothing during the clean-up. */
export async function interruptible<Value>(
  host: Host,
  signal: AbortSignal,
  wait: (host: Host) => Promise<Value>,
): Promise<Value> {
  const client = host.client.behind(() => (signal.aborted ? new Promise(() => undefined) : Promise.resolve()));
  const interrupted = aborted(signal).then(() => Promise.reject(new Error('interrupted')));
  return Promise.race([wait({ ...host, client }), interrupted]);
}
