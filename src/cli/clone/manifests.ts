import type { BackupSource } from '../../api/backup-storage.js';
import {
  CLUSTER_NAME_LABEL,
  CLUSTERS,
  type ContractReference,
  MACHINE_DEPLOYMENTS,
  serviceDomainOf,
} from '../../api/cluster-api.js';
import { hashedName } from '../../api/names.js';
import { NESTED_CLUSTERS, type NestedClusterSpec } from '../../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { NESTED_MACHINE_TEMPLATES } from '../../api/nested-machine.js';
import { groupOf, type Resource } from '../../kube/objects.js';
import type { Manifest } from '../create/template.js';
import type { TenantName } from '../tenant/find.js';
import { CLUSTER_FIELDS, CONTROL_PLANE_FIELDS, copyFields } from './fields.js';
import { withOwnIdentity } from './identity.js';
import { BOOTSTRAP_TEMPLATES, type Source, type Workers } from './source.js';

// The copy is built from the live objects, and has no topology, whose patches could give the source's settings back.
// It has none of their labels or annotations, by which ClusterResourceSets, GitOps tools and deletion protection select.

export interface CopyOptions {
  readonly quarantine: boolean;
  readonly restoreFrom?: BackupSource;
  /** The copy's lifetime, in seconds. */
  readonly ttl?: number;
}

export interface Copy {
  readonly manifests: Manifest[];
  /** A line for each object that lost settings, or was left out. */
  readonly leftOut: string[];
}

const DEPLOYMENT_LABEL = 'cluster.x-k8s.io/deployment-name';
/** The labels that Cluster API passes from a Machine to its Node, where pods may select by them. */
const NODE_LABEL =
  /^(node-role\.kubernetes\.io|([^/]+\.)?(node-restriction\.kubernetes\.io|node\.cluster\.x-k8s\.io))\//;
const LONGEST_LABEL = 63;

export const manifest = ({ apiVersion, kind }: Resource, { namespace, name }: TenantName, body: object): Manifest => ({
  apiVersion,
  kind,
  metadata: { namespace, name },
  ...body,
});

const reference = ({ apiVersion, kind }: Resource, name: string): ContractReference => ({
  apiGroup: groupOf(apiVersion),
  kind,
  name,
});

/** With the copy's name in place of the source's. Cluster API uses it as a label value. */
function workersName(source: string, copy: string, name: string): string {
  const readable = `${name}-`.startsWith(`${source}-`) ? copy + name.slice(source.length) : undefined;
  return readable && readable.length <= LONGEST_LABEL ? readable : hashedName(`${copy}-${name}`, [copy, name]);
}

function workersManifests({ deployment, machine, bootstrap }: Workers, copy: TenantName): Manifest[] {
  const { clusterName: source, replicas, template } = deployment.spec;
  const at = { namespace: copy.namespace, name: workersName(source, copy.name, deployment.metadata.name) };
  const { version, failureDomain, taints } = template?.spec ?? {};
  const nodeLabels = Object.entries(template?.metadata?.labels ?? {}).filter(([key]) => NODE_LABEL.test(key));
  const matchLabels = { [CLUSTER_NAME_LABEL]: copy.name, [DEPLOYMENT_LABEL]: at.name };
  const spec = {
    clusterName: copy.name,
    version,
    failureDomain,
    taints,
    bootstrap: { configRef: reference(BOOTSTRAP_TEMPLATES, at.name) },
    infrastructureRef: reference(NESTED_MACHINE_TEMPLATES, at.name),
  };
  return [
    manifest(NESTED_MACHINE_TEMPLATES, at, { spec: { template: { spec: machine?.spec?.template?.spec ?? {} } } }),
    manifest(BOOTSTRAP_TEMPLATES, at, { spec: { template: { spec: bootstrap?.spec?.template?.spec ?? {} } } }),
    manifest(MACHINE_DEPLOYMENTS, at, {
      spec: {
        clusterName: copy.name,
        replicas,
        selector: { matchLabels },
        template: { metadata: { labels: { ...Object.fromEntries(nodeLabels), ...matchLabels } }, spec },
      },
    }),
  ];
}

const quarantined = (spec: NestedClusterSpec): NestedClusterSpec => ({
  ...spec,
  network: { isolated: true, allowInternet: false },
  services: { ...spec.services, publish: false },
});

export function copyOf(source: Source, copy: TenantName, { quarantine, restoreFrom, ttl }: CopyOptions): Copy {
  const infrastructure = copyFields(source.infrastructure.spec ?? {}, CLUSTER_FIELDS, quarantine);
  if (ttl) infrastructure.spec.lifetime = { seconds: ttl };
  const controlPlane = withOwnIdentity(copyFields(source.controlPlane.spec, CONTROL_PLANE_FIELDS, quarantine));
  const workers = source.workers.filter(({ machine, bootstrap }) => machine && bootstrap);
  const line = (kind: Resource, paths: readonly string[]): string[] =>
    paths.length > 0 ? [`${kind.kind}.spec: ${paths.join(', ')}`] : [];
  return {
    // Ours come before the Cluster: core waits 30 s for one that is missing when it first looks.
    manifests: [
      manifest(NESTED_CLUSTERS, copy, { spec: quarantine ? quarantined(infrastructure.spec) : infrastructure.spec }),
      manifest(NESTED_CONTROL_PLANES, copy, { spec: { ...controlPlane.spec, restoreFrom } }),
      manifest(CLUSTERS, copy, {
        spec: {
          clusterNetwork: { serviceDomain: serviceDomainOf(source.cluster) },
          infrastructureRef: reference(NESTED_CLUSTERS, copy.name),
          controlPlaneRef: reference(NESTED_CONTROL_PLANES, copy.name),
        },
      }),
      ...workers.flatMap((one) => workersManifests(one, copy)),
    ],
    leftOut: [
      ...line(NESTED_CLUSTERS, infrastructure.leftOut),
      ...line(NESTED_CONTROL_PLANES, controlPlane.leftOut),
      ...source.workers
        .filter((one) => !workers.includes(one))
        .map(
          ({ deployment }) => `MachineDeployment ${deployment.metadata.name}, which lacks a template of this provider`,
        ),
    ],
  };
}
