import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { amounts, definitionName, GatewayName, IMPORTED_KINDS, Reference, SyncLimits } from './host-access.js';
import { inGroup, type Kind } from './kind.js';
import { lifetimeSeconds } from './lifetime.js';
import * as schema from './schema.js';

const names = (description: string): Type.TArray<Type.TString> => schema.listOf(schema.namePattern(), description);
const ranges = (description: string): Type.TArray<Type.TString> => schema.listOf(schema.cidr(), description);

const Account = Type.Object({
  name: schema.namePattern(),
  podLabels: Type.Optional(schema.labelMap('These labels are put on each host pod that runs as this ServiceAccount.')),
});
const Source = Type.Object({
  kind: schema.choice(IMPORTED_KINDS, 'This is the kind of the object.'),
  namespace: schema.namePattern(),
  name: schema.namePattern(),
});
const CustomKind = Type.Object({
  name: definitionName(),
  references: Type.Optional(
    schema.listOf(
      Reference,
      'List every field that names another object, so that the name can be translated. All other fields are copied to the host unchanged.',
    ),
  ),
});

/** The most that a NestedControlPlane may ask for where no allowance says. */
export const DEFAULT_CONTROL_PLANE_SIZE = {
  replicas: 3,
  etcdMembers: 5,
  etcdStorage: '32Gi',
  resources: { cpu: 4, memory: '8Gi', 'ephemeral-storage': '16Gi' },
} as const;

const { replicas, etcdMembers, etcdStorage, resources } = DEFAULT_CONTROL_PLANE_SIZE;
const defaultResources = Object.entries(resources).map(([name, amount]) => `${name} ${amount}`);

const ControlPlane = schema.section('These settings say what a NestedControlPlane may ask for.', {
  images: schema.listOf(
    schema.text('This is an image name, or a prefix followed by *.', { maxLength: 512, pattern: '^[^\\s*]*[*]?$' }),
    "spec.imageRegistry and each component's image may use these images. registry.k8s.io and the manager's --image-registry need no entry.",
  ),
  replicas: schema.count(`spec.replicas may be at most this. Default: ${replicas}.`, { minimum: 1 }),
  etcdMembers: schema.count(`spec.etcd.members may be at most this. Default: ${etcdMembers}.`, { minimum: 1 }),
  etcdStorage: schema.quantity(
    `spec.etcd.storage.size and spec.etcd.quota may each be at most this. Default: ${etcdStorage}.`,
  ),
  resources: amounts(
    `Each component's requests and limits may be at most these amounts. Default: ${defaultResources.join(', ')}, and none of any other resource.`,
  ),
  priorityClasses: names(
    "A placement may use these PriorityClasses, as well as those in this allowance's spec.priorityClasses.",
  ),
  taints: names(
    "A placement may tolerate taints with these keys, as well as those in this allowance's spec.taints. A toleration with no key needs the entry *.",
  ),
  antiAffinityNamespaces: names(
    "A placement's podAntiAffinity may name these other namespaces. A namespaceSelector needs the entry *.",
  ),
  secrets: names("extraVolumes may mount these Secrets of the Cluster's namespace."),
  claims: names("extraVolumes may mount these PersistentVolumeClaims of the Cluster's namespace."),
  csiDrivers: names('extraVolumes may use these CSI drivers.'),
  serviceAccountTokens: schema.flag(
    "If true, extraVolumes may project a token or certificate of the pod's ServiceAccount on the host.",
  ),
  labels: names('spec.podMetadata and spec.exposure.service may have labels with these keys.'),
  annotations: names(
    "spec.podMetadata and spec.exposure may have annotations with these keys. The keys in this allowance's spec.annotations are allowed too, except on an Ingress.",
  ),
  nodePorts: schema.listOf(
    schema.port('This is a node port.'),
    'spec.exposure.service.nodePort may be one of these ports.',
  ),
});

const Totals = schema.section(
  "These bound the sums over all of this allowance's namespaces. The totals of every allowance that applies must hold.",
  {
    clusters: schema.count('At most this many Clusters may run or sleep, including the members of pools.'),
    poolSize: schema.count('The sizes of the pools may add up to at most this.'),
    quota: amounts(
      "The Clusters' quotas may add up to at most these amounts. A new Cluster needs a quota for each of these resources.",
    ),
  },
);

const Spec = schema.fields(
  {
    namespaces: names(
      'The allowance applies to the Clusters in these namespaces. The entry * matches every namespace.',
    ),
    privileged: schema.flag('If true, a NestedCluster may set spec.pods.allowPrivileged.'),
    runtimeClasses: names('A NestedCluster may list these RuntimeClasses in spec.pods.allowedRuntimeClasses.'),
    taints: names(
      "A NestedCluster may list these taint keys in spec.pods.allowedTaints, which also limits a NestedMachine's tolerations.",
    ),
    priorityClasses: names(
      'A NestedCluster may map to these PriorityClasses of the host in spec.pods.priorityClasses.',
    ),
    serviceAccounts: schema.listOf(
      Account,
      'A NestedCluster may map to these ServiceAccounts of the host in spec.pods.serviceAccounts.',
    ),
    annotations: names('A NestedCluster may list these annotation keys in spec.allowedAnnotations.'),
    storageClasses: names(
      "A NestedCluster may list these StorageClasses in spec.storage.allowedClasses, and etcd's volume may use them. If no allowance has this field, every class is allowed.",
    ),
    snapshotClasses: names(
      'A NestedCluster may list these VolumeSnapshotClasses in spec.storage.allowedSnapshotClasses. If no allowance has this field, every class is allowed.',
    ),
    endpointRanges: ranges("A NestedCluster's spec.services.allowedEndpointRanges must lie within these ranges."),
    externalRanges: ranges("A NestedCluster's spec.services.allowedExternalRanges must lie within these ranges."),
    loadBalancerPorts: schema.listOf(
      schema.text('This is a port, a range such as 8000-8099, or * for every port.', {
        pattern: '^([*]|[0-9]{1,5}(-[0-9]{1,5})?)$',
      }),
      'A LoadBalancer Service may use these ports, even though a host node may need them for itself.',
    ),
    openNetwork: schema.flag('If true, a NestedCluster may set spec.network.isolated to false.'),
    egressRanges: ranges(
      "A NestedCluster's spec.network.allowedEgressRanges must lie within these ranges. A link-local address is allowed only by a range that is itself link-local.",
    ),
    egressNamespaces: names('A NestedCluster may list these namespaces in spec.network.allowedEgressNamespaces.'),
    hostnames: schema.listOf(
      schema.hostnamePattern(),
      'A NestedCluster may list these hostnames in spec.ingress.allowedHostnames, and a NestedControlPlane may use them in annotations. The API servers of other namespaces cannot be exposed under these names.',
    ),
    ingressClasses: names(
      "A NestedCluster may list these IngressClasses in spec.ingress.allowedClasses, and an API server's Ingress may use them. If no allowance has this field, every class is allowed.",
    ),
    gateways: schema.listOf(GatewayName, 'A NestedCluster may list these Gateways in spec.ingress.allowedGateways.'),
    imports: schema.listOf(Source, 'A NestedCluster may list these objects in spec.imports.'),
    customResources: schema.listOf(CustomKind, 'A NestedCluster may list these kinds in spec.customResources.'),
    quota: amounts(
      "Each NestedCluster's spec.quota.hard may be at most these amounts. They also apply to a NestedCluster that sets no quota.",
    ),
    syncLimits: schema.described(SyncLimits, "Each NestedCluster's spec.syncLimits may be at most these amounts."),
    controlPlane: ControlPlane,
    longestLifetimeSeconds: lifetimeSeconds(
      'A new Cluster needs a lifetime, and no lifetime may be longer than this with its extensions. A claim that states none gets this one.',
    ),
    totals: Totals,
  },
  { required: ['namespaces'] },
);

export type AllowanceSpec = Type.Static<typeof Spec>;

export interface NestedAllowance extends KubeObject {
  spec: AllowanceSpec;
}

export const NESTED_ALLOWANCES: Kind<NestedAllowance> = {
  ...inGroup('infrastructure', 'NestedAllowance'),
  shortName: 'nallow',
  description:
    "With a NestedAllowance, the host's administrator lets NestedClusters and NestedControlPlanes ask for more than the defaults. It has no namespace. If several apply to a Cluster, it may have what any of them allows.",
  clusterWide: true,
  spec: Spec,
  columns: [{ name: 'Namespaces', type: 'string', jsonPath: '.spec.namespaces' }],
};
