import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { volumeControllers } from '../../../hack/lab.d/cloud/volumes.js';
import { customResourceDefinitions } from '../../../src/api/crd.js';
import { APP_LABEL } from '../../../src/api/labels.js';
import { MANAGER_APP } from '../../../src/api/names.js';
import { releaseFiles } from '../../../src/cli/install/repository.js';
import type { Client } from '../../../src/kube/client.js';
import { Controller } from '../../../src/kube/controller.js';
import { Informer } from '../../../src/kube/informer.js';
import type { KubeObject, Resource } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { type ApiServer, Program, startApiServer } from '../api-server.js';
import { run, type RunOptions } from '../shell.js';
import { resolveEtcdNames } from './backup-pod.js';
import { applyAll, render, startCore } from './cluster-api.js';
import { Kubelet } from './kubelet.js';
import { Network } from './network.js';

/**
 * A host on loopback that needs no root. Its API server, controller manager, scheduler and Cluster API core are real.
 * It enforces no NetworkPolicy and has no EndpointSlices, so no Service leads to the syncer while a tenant sleeps.
 */
export interface Host {
  readonly server: ApiServer;
  /** Its administrator's. */
  readonly client: Client;
  readonly network: Network;
  readonly kubelet: Kubelet;
  /** A value for HTTPS_PROXY, by which a program reaches Services. */
  readonly proxy: string;
  kubectl(args: readonly string[], options?: RunOptions): Promise<string>;
  stop(): Promise<void>;
}

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

// There are no heartbeats to judge, and an endpoint may not be on loopback.
const CONTROLLERS = ['*', '-node-lifecycle-controller', '-endpoints-controller', '-endpointslice-controller'];
const ADMISSION = [
  '--disable-admission-plugins=TaintNodesByCondition',
  '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
  '--allow-privileged',
];

export function hostNode(number: number): core.Node {
  const name = `node-${number}`;
  const capacity = { cpu: '16', memory: '64Gi', 'ephemeral-storage': '1Ti', pods: '500' };
  const labels = {
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'amd64',
    'topology.kubernetes.io/zone': number % 2 ? 'lab-a' : 'lab-b',
  };
  return {
    metadata: { name, labels },
    spec: { providerID: `lab://${name}` },
    status: {
      capacity,
      allocatable: capacity,
      addresses: [{ type: 'InternalIP', address: `10.99.0.${10 + number}` }],
      conditions: [{ type: 'Ready', status: 'True', reason: 'KubeletReady' }],
    },
  };
}

const STANDARD_CLASS = {
  metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  provisioner: 'lab.local/volumes',
  volumeBindingMode: 'Immediate',
  allowVolumeExpansion: true,
};

/** Makes the default class bind where a claim's first pod is placed, as a cloud's does. */
export async function bindVolumesLate({ client }: Host): Promise<void> {
  await client.delete(core.STORAGE_CLASSES, STANDARD_CLASS);
  await client.create(core.STORAGE_CLASSES, { ...STANDARD_CLASS, volumeBindingMode: 'WaitForFirstConsumer' });
}

/** It has `node-1` in zone `lab-a`, `node-2` in `lab-b`, and the default class `standard`, which binds at once. */
export async function startHost(): Promise<Host> {
  const server = await startApiServer({
    flags: ADMISSION,
    hasControllers: true,
    auditPolicy: join(ROOT, 'hack/lab.d/config/audit-policy.yaml'),
  });
  const { client, tools, folder, kubeconfig } = server;
  const log = pino({ level: 'silent' });
  const cache = <T extends KubeObject>(resource: Resource<T>) => new Informer(client, resource, { log });
  const caches = {
    pods: cache(core.PODS),
    services: cache(core.SERVICES),
    secrets: cache(core.SECRETS),
    claims: cache(core.CLAIMS),
    classes: cache(core.STORAGE_CLASSES),
    nodes: cache(core.NODES),
    volumes: cache(core.PERSISTENT_VOLUMES),
  };
  const network = new Network(caches.pods, caches.services);
  const proxy = await network.proxy();
  const restoreResolver = resolveEtcdNames(network);
  const kubelet = new Kubelet(client, caches.pods, { ...caches, tools, folder, proxy }, network);
  const directory = join(folder, 'volumes');
  const controllers = [
    new Controller({ name: 'kubelet', log, reconcile: (name) => kubelet.reconcile(name) }).watch(caches.pods),
    ...volumeControllers({ ...caches, client, log, directory, directoryOnNodes: directory }),
  ];
  const stopping = new AbortController();
  const running = Promise.all([...Object.values(caches), ...controllers].map((one) => one.run(stopping.signal)));
  const programs: Program[] = [];
  const stop = async () => {
    stopping.abort();
    network.close();
    restoreResolver();
    await Promise.all([running, ...programs.map((program) => program.end())]);
    await kubelet.stop();
    await server.stop();
  };
  const kubectl: Host['kubectl'] = (args, options) =>
    run(join(tools, 'kubectl'), [`--kubeconfig=${kubeconfig}`, ...args], options);
  try {
    await client.create(core.STORAGE_CLASSES, STANDARD_CLASS);
    for (const number of [1, 2]) await client.create(core.NODES, hostNode(number));
    programs.push(await startCore(server, proxy));
  } catch (error) {
    await stop();
    throw error;
  }
  const launch = (name: string, ...flags: string[]) => {
    const common = [`--kubeconfig=${kubeconfig}`, '--secure-port=0', '--leader-elect=false', '--kube-api-qps=500'];
    programs.push(new Program(join(tools, name), [...common, ...flags], join(folder, `${name}.log`)));
  };
  await installProvider(server);
  // After the definitions, which its garbage collector would otherwise take half a minute to notice.
  launch('kube-controller-manager', `--controllers=${CONTROLLERS.join(',')}`);
  launch('kube-scheduler');
  return { server, client, network, kubelet, proxy, kubectl, stop };
}

/** A command that waits looks for these, and gives up without them. The kubelet only reports their pods as running. */
const STAND_INS = Object.entries<Record<string, string>>({
  core: { 'cluster.x-k8s.io/provider': 'cluster-api' },
  manager: { [APP_LABEL]: MANAGER_APP },
}).map(([name, labels]) => {
  const template = { metadata: { labels: { name } }, spec: { containers: [{ name, image: name }] } };
  const spec = { selector: { matchLabels: { name } }, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace: 'kube-system', name, labels }, spec };
});

/** All that a release holds, but for the Deployments. */
export async function installProvider(server: ApiServer): Promise<void> {
  const components = releaseFiles(ROOT, 'example.com/capn:test').get('infrastructure-components.yaml') ?? '';
  const others = components
    .split(/^---\n/m)
    .filter((text) => !/^kind: (CustomResourceDefinition|Deployment)$/m.test(text));
  await applyAll(server, [
    ...customResourceDefinitions(),
    ...(await render(server, others.join('---\n'))),
    ...STAND_INS,
  ]);
}
