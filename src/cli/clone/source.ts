import { type Cluster, type Machine, MACHINE_DEPLOYMENTS, nameIn } from '../../api/cluster-api.js';
import { inGroup } from '../../api/kind.js';
import { NESTED_MACHINE_TEMPLATES } from '../../api/nested-machine.js';
import type { NestedCluster } from '../../api/nested-cluster.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { isDeleting, type KubeObject, type Resource } from '../../kube/objects.js';
import type { Host } from '../host/host.js';
import { findActive, findTenant } from '../tenant/find.js';

export interface Template extends KubeObject {
  spec?: { template?: { spec?: object } };
}

export interface Deployment extends KubeObject {
  spec: {
    clusterName: string;
    replicas?: number;
    template?: { metadata?: { labels?: Record<string, string> }; spec: Machine['spec'] & { taints?: unknown[] } };
  };
}

/** A MachineDeployment. A template is missing if it is gone, or is another provider's. */
export interface Workers {
  readonly deployment: Deployment;
  readonly machine?: Template;
  readonly bootstrap?: Template;
}

/** The live objects of the tenant that is copied. */
export interface Source {
  readonly cluster: Cluster;
  readonly infrastructure: NestedCluster;
  readonly controlPlane: NestedControlPlane;
  readonly workers: readonly Workers[];
}

export const BOOTSTRAP_TEMPLATES: Resource<Template> = inGroup('bootstrap', 'NestedBootstrapConfigTemplate');

async function findWorkers({ client, namespace }: Host, cluster: string): Promise<Workers[]> {
  const all: Deployment[] = await client.list(MACHINE_DEPLOYMENTS, { namespace });
  const own = all.filter((one) => one.spec.clusterName === cluster && !isDeleting(one));
  const template = async (kind: Resource<Template>, name: string | undefined): Promise<Template | undefined> =>
    name ? client.get(kind, { namespace, name }) : undefined;
  return Promise.all(
    own.map(async (deployment) => {
      const { infrastructureRef, bootstrap } = deployment.spec.template?.spec ?? {};
      return {
        deployment,
        machine: await template(NESTED_MACHINE_TEMPLATES, nameIn(infrastructureRef, NESTED_MACHINE_TEMPLATES)),
        bootstrap: await template(BOOTSTRAP_TEMPLATES, nameIn(bootstrap?.configRef, BOOTSTRAP_TEMPLATES)),
      };
    }),
  );
}

export async function findSource(host: Host, name: string): Promise<Source> {
  const controlPlane = await findActive(host, name);
  const { cluster, infrastructure } = await findTenant(host, name);
  if (!infrastructure) throw new Error(`Cluster "${name}" has no NestedCluster: see capn doctor ${name}`);
  return { cluster, infrastructure, controlPlane, workers: await findWorkers(host, name) };
}

export function whyNotClonable({ cluster, controlPlane }: Source): string | undefined {
  const { name } = cluster.metadata;
  if (isDeleting(cluster)) return `Cluster "${name}" is being deleted`;
  if (controlPlane.spec.etcd?.storage?.type === 'Ephemeral')
    return `Cluster "${name}" has Ephemeral etcd storage, into which no backup can be restored`;
  if (!controlPlane.status?.initialization?.controlPlaneInitialized)
    return `Cluster "${name}" has not started yet: see capn doctor ${name}`;
  return undefined;
}
