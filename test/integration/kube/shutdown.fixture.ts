// A whole runtime in a process of its own. It stops when its input ends, and must then exit unaided.
import { once } from 'node:events';
import { pino } from 'pino';
import { Client } from '../../../src/kube/client.js';
import { sleep } from '../../../src/kube/clock.js';
import { Controller, retryAfter } from '../../../src/kube/controller.js';
import { loadEndpoint } from '../../../src/kube/endpoint.js';
import { Informer } from '../../../src/kube/informer.js';
import { LeaderElection } from '../../../src/kube/leader-election.js';
import { NAMESPACES } from '../../../src/kube/resources.js';
import { Http2Transport } from '../../../src/kube/transport.js';

// Longer than the test waits, so that anything left behind fails it.
const HOUR = 3_600_000;
const endpoint = loadEndpoint(process.argv[2]);
const connect = () =>
  new Client(new Http2Transport(endpoint, { timeoutMilliseconds: HOUR, pingMilliseconds: HOUR }), 'test');
const log = pino({ level: 'silent' });
const stopper = new AbortController();
const { signal } = stopper;

const client = connect();
const informers = Array.from({ length: 200 }, () => new Informer(client, NAMESPACES, { log }));
const controller = new Controller({ name: 'test', log, reconcile: async () => retryAfter(HOUR) });
const running: Promise<unknown>[] = informers.map((informer) => informer.run(signal));
for (const informer of informers) controller.watch(informer);
running.push(controller.run(signal), ...informers.map(() => sleep(HOUR, signal)));
await Promise.all(informers.map(({ synced }) => synced));
process.stdout.write('running\n');
await once(process.stdin.resume(), 'end');

// The server is frozen by now, so this one is caught in its handshake.
const late = connect();
const lease = { namespace: 'default', name: 'shutdown' };
const election = new LeaderElection({ client: late, lease, identity: 'a', now: () => new Date(), log });
running.push(election.run(signal, async () => undefined));
await sleep(200);

stopper.abort();
await Promise.all(running);
client.close();
late.close();
process.stdout.write('stopped\n');
