// Closes a client the moment that one answer has ended, with a later request still open, again and again.
import { Client } from '../../../src/kube/client.js';
import { sleep } from '../../../src/kube/clock.js';
import { loadEndpoint } from '../../../src/kube/endpoint.js';
import { CONFIG_MAPS } from '../../../src/kube/resources.js';
import { Http2Transport } from '../../../src/kube/transport.js';

const [kubeconfig, namespace, rounds] = process.argv.slice(2);
const endpoint = loadEndpoint(kubeconfig);
let interrupted = 0;

async function watch(client: Client): Promise<void> {
  const events = client.watch(CONFIG_MAPS, { namespace, resourceVersion: '0', seconds: 60 });
  while (!(await events.next()).done);
}

for (let round = 0; round < Number(rounds); round++) {
  const client = new Client(new Http2Transport(endpoint), 'test');
  await client.text('/version');
  // A connection that is in the middle of a write holds its resets back.
  await sleep(5);
  const answer = client.text('/version');
  const watching = watch(client).catch(() => interrupted++);
  await answer;
  client.close();
  await watching;
}
process.stdout.write(`${interrupted} watches interrupted\n`);
