// What a cloud would give the lab: volumes, snapshots and load balancer addresses.
import { watch } from 'node:fs';
import { pino } from 'pino';
import { Client } from '../../../src/kube/client.js';
import { loadEndpoint } from '../../../src/kube/endpoint.js';
import { Informer } from '../../../src/kube/informer.js';
import { CLAIMS, NODES, PERSISTENT_VOLUMES, SERVICES, STORAGE_CLASSES } from '../../../src/kube/resources.js';
import { SNAPSHOT_CONTENTS } from '../../../src/kube/snapshots.js';
import { Http2Transport } from '../../../src/kube/transport.js';
import { startFreezer } from './freezer.js';
import { loadBalancerController } from './load-balancers.js';
import { contentController } from './snapshots.js';
import { volumeControllers } from './volumes.js';

const [, bundle = '', kubeconfig, directory, directoryOnNodes, loadBalancerRanges] = process.argv;
if (!kubeconfig || !directory || !directoryOnNodes || !loadBalancerRanges) {
  throw new Error('usage: cloud KUBECONFIG VOLUMES VOLUMES_ON_NODES LOAD_BALANCER_RANGES');
}

// The lab restarts a program that ends, so this is how a new bundle takes over.
watch(bundle, () => process.exit(0));

const { signal } = new AbortController();
const log = pino();
const client = new Client(new Http2Transport(loadEndpoint(kubeconfig), { userAgent: 'lab-cloud' }), 'lab-cloud');
const disks = { client, directory, freezer: startFreezer(client) };
const informers = {
  claims: new Informer(client, CLAIMS, { log }),
  classes: new Informer(client, STORAGE_CLASSES, { log }),
  contents: new Informer(client, SNAPSHOT_CONTENTS, { log }),
  nodes: new Informer(client, NODES, { log }),
  services: new Informer(client, SERVICES, { log }),
  volumes: new Informer(client, PERSISTENT_VOLUMES, { log }),
};
const watching = Object.values(informers).map((informer) => informer.run(signal));
await Promise.all(Object.values(informers).map((informer) => informer.synced));

const controllers = [
  loadBalancerController(client, informers.services, loadBalancerRanges.split(','), log),
  contentController(disks, informers.contents, log),
  ...volumeControllers({ ...disks, log, directoryOnNodes, ...informers }),
];
await Promise.all([...watching, ...controllers.map((controller) => controller.run(signal))]);
