import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { amounts, definitionName, Import, Ingress, Network, Pods, Quota, SyncLimits } from './host-access.js';
import { conditionColumn, inGroup, type Kind } from './kind.js';
import { LifetimeSpec, LifetimeStatus, TIME_LEFT_COLUMN } from './lifetime.js';
import * as schema from './schema.js';

export const NODE_MODES = ['Used', 'All', 'Machines'] as const;
export type NodeMode = (typeof NODE_MODES)[number];

export const NodeSelector = schema.labelSelector(
  "The tenant's pods may run only on the host nodes that match, in every node mode. Default: all nodes.",
);

const Spec = schema.fields({
  controlPlaneEndpoint: schema.section(
    "This is the API server's address. Cluster API copies it to the Cluster once, and ignores later changes. Default: the DNS name of the API server's Service.",
    {
      host: schema.hostOrAddress('This is the DNS name or the IP address.'),
      port: schema.port('This is the TCP port.'),
    },
  ),
  workloadNamespace: schema.namespaceName(
    "The tenant's pods, Services and PersistentVolumeClaims go into this host namespace. Default: a namespace that is created for the tenant.",
  ),
  nodes: schema.section('These settings say which Nodes the tenant sees.', {
    mode: schema.choice(
      ['Auto', ...NODE_MODES],
      "Used shows the host nodes that run the tenant's pods. All shows every host node. Machines shows one Node for each Machine. Auto acts as Machines while the Cluster has or asks for Machines, and otherwise as Used. Default: Auto.",
    ),
    selector: NodeSelector,
  }),
  storage: schema.section("These settings are for the tenant's volumes.", {
    mirrorClasses: schema.flag(
      "If true, the host's allowed StorageClasses and VolumeSnapshotClasses are copied into the tenant. Default: true.",
    ),
    allowedClasses: schema.listOf(
      schema.objectName('This names a StorageClass of the host.'),
      "The tenant's claims may use these StorageClasses of the host. Default: all.",
    ),
    allowedSnapshotClasses: schema.listOf(
      schema.objectName('This names a VolumeSnapshotClass of the host.'),
      "The tenant's snapshots may use these VolumeSnapshotClasses of the host. If the list is empty, a tenant that has no snapshots is not given their CRDs. Default: all.",
    ),
    classes: schema.mapOf(schema.objectName('This names a StorageClass of the host.'), {
      description:
        "This maps names of StorageClasses in the tenant to allowed classes of the host. Default: the host's class of the same name or, for a class of the tenant that the host lacks, the host's default class.",
      maxProperties: 256,
    }),
  }),
  services: schema.section("These settings are for the tenant's Services.", {
    allowedEndpointRanges: schema.listOf(
      schema.cidr(),
      "A Service with no selector may have endpoints in these address ranges, besides the tenant's own pods. Default: none.",
    ),
    allowedExternalRanges: schema.listOf(
      schema.cidr(),
      'A Service may use addresses in these ranges as its externalIPs or loadBalancerIP. Default: none.',
    ),
    publish: schema.flag(
      'If false, Services get no load balancer, and their node ports lead nowhere. Their cluster IPs still work. Default: true.',
    ),
  }),
  dns: schema.section("These settings are for the tenant's DNS server.", {
    image: schema.imageName(
      "The tenant runs this CoreDNS image. Default: the upstream image, from the NestedControlPlane's spec.imageRegistry.",
    ),
  }),
  pods: Pods,
  network: Network,
  ingress: Ingress,
  allowedAnnotations: schema.listOf(
    schema.namePattern(),
    "Annotations with these keys are copied to the host with the tenant's pods, Services, Ingresses, routes and custom resources. Default: none.",
  ),
  imports: schema.listOf(Import, 'These objects of the host are copied into the tenant.'),
  customResources: schema.listOf(
    definitionName(),
    "The tenant's objects of these kinds are copied to the host, where the host's operators act on them.",
  ),
  metrics: schema.section('These settings are for the metrics API, which kubectl top and autoscalers use.', {
    enabled: schema.flag('If true, the tenant gets a metrics API, provided that the host has one. Default: true.'),
  }),
  quota: Quota,
  syncLimits: SyncLimits,
  lifetime: LifetimeSpec,
});
export type NestedClusterSpec = Type.Static<typeof Spec>;

const amount = (description: string): Type.TString => schema.text(description, { maxLength: 32 });

const Usage = Type.Object(
  {
    pods: schema.count("This many of the tenant's pods are on the host and have not finished."),
    cpu: amount('Those pods request this much processor time in all, as a Kubernetes quantity.'),
    memory: amount('Those pods request this much memory in all, as a Kubernetes quantity.'),
    storage: amount("The tenant's PersistentVolumeClaims request this much in all, as a Kubernetes quantity."),
  },
  {
    description:
      "This is what the tenant's workloads use on the host, counted as a ResourceQuota counts it. The control plane is not included.",
  },
);
export type Usage = Type.Static<typeof Usage>;

const Admission = Type.Object(
  {
    admitted: schema.flag('This is true once the tenant may start. It then stays true.'),
    ...schema.optional({
      clusterName: schema.text('The admission is for the Cluster of this name.'),
      quota: amounts("These amounts of the allowances' totals are reserved for the tenant, and bound its quota."),
      needsLifetime: schema.flag('This is true if the tenant was admitted while a longest lifetime applied.'),
      message: schema.text('This says why the tenant is not admitted, or why it has less quota than it asks for.', {
        maxLength: 1024,
      }),
    }),
  },
  { description: "This is present while an allowance sets totals or a longest lifetime for the Cluster's namespace." },
);
export type Admission = Type.Static<typeof Admission>;

const Status = schema.fields({
  ...schema.commonStatus,
  lifetime: LifetimeStatus,
  admission: Admission,
  lastRestore: schema.text(
    'This is the UID of the last NestedRestore after which the Nodes of deleted Machines were removed.',
  ),
  initialization: schema.fields({
    provisioned: schema.flag('This is true once Cluster API may connect to the tenant.'),
  }),
  workloadNamespace: schema.text("The tenant's workloads are in this host namespace.", { maxLength: 63 }),
  nodeMode: schema.choice(NODE_MODES, 'This node mode is in effect.'),
  usage: Usage,
  failureDomains: Type.Array(Type.Object({ name: Type.String() }), {
    description: 'This lists the zones of the host nodes that the tenant may use.',
    ...schema.keyedBy('name'),
  }),
});

export interface NestedCluster extends KubeObject {
  spec?: NestedClusterSpec;
  status?: Type.Static<typeof Status>;
}

const IN_EFFECT = schema.valueOr('oldSelf', 'status.workloadNamespace', '');
const named = (self: string): string => schema.valueOr(self, 'spec.workloadNamespace', '');

export const NESTED_CLUSTERS: Kind<NestedCluster> = {
  ...inGroup('infrastructure', 'NestedCluster'),
  shortName: 'nc',
  description: "A NestedCluster says where a tenant's workloads run on the host, and what they may use there.",
  spec: Spec,
  templateSpec: Spec,
  status: Status,
  rules: [
    {
      rule: `${IN_EFFECT} == '' || ${named('self')} == ${named('oldSelf')} || ${named('self')} == ${IN_EFFECT}`,
      message: "cannot change, since the tenant's volumes are there: make a new Cluster",
      fieldPath: '.spec.workloadNamespace',
    },
  ],
  columns: [
    conditionColumn('Ready', 'Ready'),
    { name: 'Nodes', type: 'string', jsonPath: '.status.nodeMode' },
    { name: 'Workloads', type: 'string', jsonPath: '.status.workloadNamespace' },
    { name: 'Endpoint', type: 'string', jsonPath: '.spec.controlPlaneEndpoint.host' },
    TIME_LEFT_COLUMN,
  ],
};
