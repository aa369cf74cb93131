import { CLUSTERS } from '../../../../src/api/cluster-api.js';
import { eventually } from '../../../support/eventually.js';
import { host, read } from '../../../support/host.js';
import type { ClusterName } from '../../../support/tenant.js';

/** Changes these variables of the Cluster, and keeps the rest. Undefined removes one. */
export async function setVariables(cluster: ClusterName, changes: Record<string, unknown>): Promise<void> {
  const { variables: before = [] } = (await read(CLUSTERS, cluster)).spec?.topology ?? {};
  const values = { ...Object.fromEntries(before.map(({ name, value }) => [name, value])), ...changes };
  const variables = Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
  // Cluster API's webhook learns of a changed class a moment after the host does.
  await eventually(() => host.patch(CLUSTERS, cluster, { spec: { topology: { variables } } }), 10);
}
