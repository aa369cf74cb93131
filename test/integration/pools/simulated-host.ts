import { afterAll, beforeAll } from '@jest/globals';
import { pino } from 'pino';
import { type Cluster, CLUSTER_NAME_LABEL, CLUSTERS, WATCH_FILTER_LABEL } from '../../../src/api/cluster-api.js';
import { TENANT_LABEL } from '../../../src/api/labels.js';
import { tenantId } from '../../../src/api/names.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import type { Client } from '../../../src/kube/client.js';
import { Controller, DONE, retryAfter } from '../../../src/kube/controller.js';
import { Informer } from '../../../src/kube/informer.js';
import { groupOf, type ObjectName, type Resource } from '../../../src/kube/objects.js';
import { type CustomDefinition, NAMESPACES, PODS, SERVICE_ACCOUNTS } from '../../../src/kube/resources.js';
import { hostLabels } from '../../../src/syncer/naming.js';
import { type ApiServer, startApiServer } from '../../support/api-server.js';
import { applyAll, coreComponents } from '../../support/in-process/cluster-api.js';
import { type Host, installProvider } from '../../support/in-process/host.js';
import { managerOn, type Process } from '../../support/in-process/processes.js';

// Two cores cannot carry twenty tenants. So the API server and the manager are real, and the test reports each Cluster
// as started. Only pools have the manager's watch filter, so it leaves the Clusters' parts alone.

export const WATCHED = { [WATCH_FILTER_LABEL]: 'pools' };

export interface SimulatedHost {
  readonly server: ApiServer;
  readonly client: Client;
  readonly manager: Process;
  /** Whether a new Cluster comes up. It is asked until it says so. */
  starts: (cluster: Cluster) => boolean;
  newManager(): Process;
}

export function condition(type: string, status: 'True' | 'False', reason = type, message = '') {
  return { type, status, reason, message, lastTransitionTime: new Date().toISOString() };
}

export const setStatus = (client: Client, kind: Resource, name: ObjectName, status: object) =>
  client.patch(kind, name, { status }, { subresource: 'status' });

async function bringUp(client: Client, { metadata: { namespace = '', name } }: Cluster): Promise<void> {
  const at = { namespace, name };
  const metadata = { ...at, labels: { [CLUSTER_NAME_LABEL]: name } };
  await client.apply(NESTED_CONTROL_PLANES, { metadata, spec: { version: 'v1.34.3' } });
  await setStatus(client, NESTED_CONTROL_PLANES, at, { conditions: [condition('Available', 'True')] });
  await client.apply(NESTED_CLUSTERS, { metadata });
  await setStatus(client, NESTED_CLUSTERS, at, {
    workloadNamespace: 'default',
    conditions: [condition('Ready', 'True')],
  });
  const id = tenantId(namespace, name);
  const labels = { ...hostLabels('kube-system', { 'k8s-app': 'kube-dns' }), [TENANT_LABEL]: id };
  const dns = {
    metadata: { namespace: 'default', name: id, labels },
    spec: { containers: [{ name: 'dns', image: 'dns' }] },
  };
  await client.apply(PODS, dns);
  await setStatus(client, PODS, dns.metadata, { conditions: [{ type: 'Ready', status: 'True' }] });
  const reference = ({ apiVersion, kind }: Resource) => ({ apiGroup: groupOf(apiVersion), kind, name });
  const spec = { controlPlaneRef: reference(NESTED_CONTROL_PLANES), infrastructureRef: reference(NESTED_CLUSTERS) };
  await client.patch(CLUSTERS, at, { spec });
  await setStatus(client, CLUSTERS, at, { conditions: [condition('Available', 'True')] });
}

export function useSimulatedHost(): SimulatedHost {
  const stopping = new AbortController();
  let running: Promise<unknown> | undefined;
  const host = {
    starts: () => true,
    newManager: () => {
      const network = { localUrl: (url: string) => Promise.resolve(url) };
      return managerOn({ server: host.server, network } as Host, { watchFilter: WATCHED[WATCH_FILTER_LABEL] });
    },
  } as unknown as SimulatedHost;

  beforeAll(async () => {
    const server = await startApiServer();
    const { client } = server;
    Object.assign(host, { server, client });
    const definitions = (await coreComponents(server, /^CustomResourceDefinition$/)) as CustomDefinition[];
    const needed = definitions.filter(({ metadata }) =>
      /^(clusters|machines|machinedeployments|clusterresourceset\w*)\./.test(metadata.name),
    );
    await applyAll(
      server,
      needed.map((one) => ({ ...one, spec: { ...one.spec, conversion: undefined } })),
    );
    await installProvider(server);
    await client.apply(NAMESPACES, { metadata: { name: 'default' } });
    await client.apply(SERVICE_ACCOUNTS, { metadata: { namespace: 'default', name: 'default' } });

    const log = pino({ level: 'silent' });
    const clusters = new Informer(client, CLUSTERS, { log });
    const reconcile = async (name: ObjectName) => {
      const cluster = clusters.get(name);
      if (!cluster || cluster.status) return DONE;
      return host.starts(cluster) ? bringUp(client, cluster).then(() => DONE) : retryAfter(100);
    };
    const core = new Controller({ name: 'core', log, reconcile }).watch(clusters);
    running = Promise.all([clusters.run(stopping.signal), core.run(stopping.signal)]);
    Object.assign(host, { manager: host.newManager() });
    await host.manager.start();
  });
  afterAll(async () => {
    stopping.abort();
    await Promise.all([running, host.manager?.stop()]);
    await host.server?.stop();
  });
  return host;
}
