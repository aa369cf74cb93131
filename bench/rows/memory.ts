import { CLUSTERS } from '../../src/api/cluster-api.js';
import type { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { conditionHolds } from '../../src/kube/conditions.js';
import { PODS } from '../../src/kube/resources.js';
import { apply, inNamespace, until } from '../lab.js';
import type { Row } from '../row.js';
import { tenantManifests } from '../tenant.js';

const SETTLING_SECONDS = 45;

interface Summary {
  readonly pods: { podRef: { uid: string }; containers?: { name: string; memory?: { rssBytes?: number } }[] }[];
}

async function managerMiB(host: Client): Promise<number> {
  const labelSelector = 'app.kubernetes.io/name=capn-controller-manager';
  const [pod] = await host.list(PODS, { namespace: 'capn-system', labelSelector });
  const summary = JSON.parse(await host.text(`/api/v1/nodes/${pod?.spec?.nodeName}/proxy/stats/summary`)) as Summary;
  const { containers } = summary.pods.find(({ podRef }) => podRef.uid === pod?.metadata.uid) ?? {};
  return (containers?.find(({ name }) => name === 'manager')?.memory?.rssBytes ?? 0) / 2 ** 20;
}

export const measure: Row = ({ host }) =>
  inNamespace(host, async (namespace) => {
    apply(namespace, tenantManifests(namespace, 'tenant', 3));
    await until('an available Cluster', async () =>
      conditionHolds(await host.get(CLUSTERS, { namespace, name: 'tenant' }), 'Available'),
    );
    await sleep(SETTLING_SECONDS * 1000);
    const samples = [await until("the manager in the kubelet's summary", () => managerMiB(host))];
    return [{ what: "The manager's memory, with one tenant", unit: 'MiB', samples }];
  });
