import type { Client } from '../../src/kube/client.js';
import { timeFloor } from '../floor.js';
import { answered, apply, inNamespace, stopwatch } from '../lab.js';
import type { Row } from '../row.js';
import { tenantEndpoint, tenantManifests } from '../tenant.js';

const ADD_ON = `
apiVersion: v1
kind: ConfigMap
metadata: {name: add-on}
data:
  add-on.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: add-on, namespace: default}
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: add-on}
spec:
  clusterSelector:
    matchExpressions: [{key: no-add-on, operator: DoesNotExist}]
  resources: [{kind: ConfigMap, name: add-on}]
`;

async function timeTenant(host: Client, namespace: string): Promise<{ api: number; addOn: number }> {
  apply(namespace, ADD_ON);
  const manifests = tenantManifests(namespace, 'tenant');
  const elapsed = stopwatch();
  apply(namespace, manifests);
  const endpoint = await tenantEndpoint(host, namespace, 'tenant');
  await answered(endpoint, '/readyz');
  const api = elapsed();
  await answered(endpoint, '/api/v1/namespaces/default/configmaps/add-on');
  return { api, addOn: elapsed() };
}

export const measure: Row = async ({ host, rounds }) => {
  const floor: number[] = [];
  const tenants: { api: number; addOn: number }[] = [];
  // In turns, so that a change in the machine's load falls on both.
  for (let round = 0; round < rounds; round++) {
    floor.push(await inNamespace(host, (namespace) => timeFloor(host, namespace)));
    tenants.push(await inNamespace(host, (namespace) => timeTenant(host, namespace)));
  }
  return [
    { what: 'Apply until the API answers', unit: 's', samples: tenants.map(({ api }) => api), floor },
    { what: 'Apply until the add-on is applied', unit: 's', samples: tenants.map(({ addOn }) => addOn), floor },
  ];
};
