import {
  RESOURCE_SET_BINDINGS,
  RESOURCE_SETS,
  type ResourceSet,
  type ResourceSetBinding,
  selects,
  unappliedSource,
} from '../../api/add-ons.js';
import { INPUTS_ANNOTATION } from '../../api/labels.js';
import { GATEWAY_PORT } from '../../api/names.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { API_SERVICES, CONFIG_MAPS, SECRETS } from '../../kube/resources.js';
import { type Check, failed, ok, waiting } from '../checks/check.js';
import type { FoundTenant } from '../tenant/find.js';
import { SYNCER_ADVICE } from './nodes.js';

const SECRET_TYPE = 'addons.cluster.x-k8s.io/resource-set';

async function setCheck(client: Client, set: ResourceSet, binding: ResourceSetBinding | undefined): Promise<Check> {
  const { namespace, name: setName } = set.metadata;
  const name = `ClusterResourceSet ${setName}`;
  const missing = unappliedSource(set, binding);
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
  const selecting = (await client.list(RESOURCE_SETS, { namespace })).filter((set) => selects(set, cluster));
  const binding = selecting.length > 0 ? await client.get(RESOURCE_SET_BINDINGS, { namespace, name }) : undefined;
  return Promise.all(selecting.map((set) => setCheck(client, set, binding)));
}

/** While one is unavailable, discovery is incomplete: no namespace can be deleted, and no orphan is collected. */
export async function apiServiceChecks(tenant: Client): Promise<Check[]> {
  const aggregated = (await tenant.list(API_SERVICES)).filter(({ spec }) => spec?.service);
  return aggregated.map((apiService) => {
    const { metadata, spec } = apiService;
    const name = `APIService ${metadata.name}`;
    const service = `Service ${spec?.service?.namespace}/${spec?.service?.name}`;
    const isOurs = spec?.service?.port === GATEWAY_PORT && metadata.annotations?.[INPUTS_ANNOTATION] !== undefined;
    const available = findCondition(apiService, 'Available');
    if (!available) return waiting(name, 'the API server has not checked it yet');
    if (available.status === 'True') return ok(name, `served by ${isOurs ? 'the syncer' : service}`);
    return failed(
      name,
      `it is unavailable, so namespaces cannot be deleted: ${available.message}`,
      isOurs ? SYNCER_ADVICE : `Check the pods behind ${service} in the tenant, or delete the APIService there`,
    );
  });
}
