import type { Client } from '../../kube/client.js';
import { type Condition, findCondition } from '../../kube/conditions.js';
import type { KubeObject } from '../../kube/objects.js';
import { CONFIG_MAPS, type LabelSelector, resource, SECRETS } from '../../kube/resources.js';
import { matches, requirementsOf } from '../../kube/selectors.js';
import { type Check, failed, ok, waiting } from '../checks/check.js';
import type { FoundTenant } from '../tenant/find.js';

interface Source {
  kind: string;
  name: string;
}

interface ResourceSet extends KubeObject {
  spec: { clusterSelector?: LabelSelector; resources?: Source[] };
  status?: { conditions?: Condition[] };
}

interface Binding extends KubeObject {
  spec?: { bindings?: { clusterResourceSetName: string; resources?: (Source & { applied?: boolean })[] }[] };
}

const ADD_ONS = 'addons.cluster.x-k8s.io/v1beta2';
const SETS = resource<ResourceSet>(ADD_ONS, 'ClusterResourceSet');
const BINDINGS = resource<Binding>(ADD_ONS, 'ClusterResourceSetBinding');
const SECRET_TYPE = 'addons.cluster.x-k8s.io/resource-set';

async function setCheck(client: Client, set: ResourceSet, binding: Binding | undefined): Promise<Check> {
  const { namespace, name: setName } = set.metadata;
  const name = `ClusterResourceSet ${setName}`;
  const delivered = binding?.spec?.bindings?.find((one) => one.clusterResourceSetName === setName)?.resources ?? [];
  const missing = set.spec.resources?.find(
    (source) => !delivered.some((one) => one.applied && one.kind === source.kind && one.name === source.name),
  );
  if (!missing) return ok(name, 'applied');
  const subject = `${missing.kind} ${missing.name}`;
  const target = { namespace, name: missing.name };
  const source = await (missing.kind === 'Secret' ? client.get(SECRETS, target) : client.get(CONFIG_MAPS, target));
  if (!source) return failed(name, `${subject} does not exist`, `Create it in namespace ${namespace}`);
  if ('type' in source && source.type !== SECRET_TYPE) {
    return failed(
      name,
      `${subject} has the type ${source.type}`,
      `Delete it, and create it again with --type=${SECRET_TYPE}`,
    );
  }
  const condition = findCondition(set, 'ResourcesApplied');
  const fix =
    'If a check of Cluster API has failed above, fix that first. Otherwise apply the manifests by hand to see the error.';
  return condition?.status === 'False'
    ? failed(name, `${subject} has not been applied: ${condition.message}`, fix, 'NotApplied')
    : waiting(name, `${subject} has not been applied yet`);
}

export async function addOnChecks(client: Client, { namespace, name, cluster }: FoundTenant): Promise<Check[]> {
  // To Cluster API, an empty selector selects nothing.
  const selecting = (await client.list(SETS, { namespace })).filter(
    ({ spec }) =>
      requirementsOf(spec.clusterSelector).length > 0 && matches(spec.clusterSelector, cluster.metadata.labels),
  );
  const binding = selecting.length > 0 ? await client.get(BINDINGS, { namespace, name }) : undefined;
  return Promise.all(selecting.map((set) => setCheck(client, set, binding)));
}
