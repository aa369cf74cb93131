import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { definitionName, Import, Ingress, Network, Pods, Quota, SyncLimits } from './isolation.js';
import { API_VERSION, conditionColumn, type Kind } from './kind.js';
import {
  choice,
  cidr,
  commonStatus,
  fields,
  hostOrAddress,
  imageName,
  LABEL_KEY_PATTERN,
  labelMap,
  listOf,
  namePattern,
  namespaceName,
  objectName,
  port,
  rules,
  text,
  valueOr,
} from './schema.js';

export const NODE_MODES = ['Used', 'All', 'Machines'] as const;
export type NodeMode = (typeof NODE_MODES)[number];

const Requirement = Type.Object(
  {
    key: text('The label.', { maxLength: 317, pattern: LABEL_KEY_PATTERN }),
    operator: choice(['In', 'NotIn', 'Exists', 'DoesNotExist'], 'How it is tested.'),
    values: Type.Optional(
      Type.Array(Type.String({ maxLength: 63 }), { description: 'For In and NotIn.', maxItems: 256 }),
    ),
  },
  rules({
    rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
    message: 'In and NotIn need values, and the other operators take none',
  }),
);

export const NodeSelector = fields(
  {
    matchLabels: labelMap('Labels that must all match.'),
    matchExpressions: Type.Array(Requirement, { description: 'Tests that must all pass.', maxItems: 64 }),
  },
  { description: "The host nodes that the tenant's pods may run on, in every mode. Default: all." },
);

const Spec = fields({
  controlPlaneEndpoint: fields(
    { host: hostOrAddress('The address.'), port: port('The port.') },
    { description: "The API server's address, which Cluster API copies once. Default: its Service's name." },
  ),
  workloadNamespace: namespaceName(
    "The host namespace of the tenant's pods, Services and claims. Default: one made for it.",
  ),
  nodes: fields(
    {
      mode: choice(
        ['Auto', ...NODE_MODES],
        'Used: host nodes that run its pods. All: every host node. Machines: one for each Machine. Default: Auto, which is Machines while there are or should be any, and else Used.',
      ),
      selector: NodeSelector,
    },
    { description: 'Which Nodes the tenant has.' },
  ),
  storage: fields(
    {
      mirrorClasses: Type.Boolean({
        description: "Show the host's allowed StorageClasses in the tenant. Default: true.",
      }),
      allowedClasses: Type.Array(objectName('A StorageClass of the host.'), {
        description:
          "The host classes that claims may use. A tenant's class maps to the host's of the same name. Default: all.",
        maxItems: 256,
      }),
    },
    { description: "The tenant's volumes." },
  ),
  services: fields(
    {
      allowedEndpointRanges: Type.Array(cidr(), {
        description: "Where a Service with no selector may lead, besides the tenant's own pods. Default: nowhere.",
        maxItems: 256,
      }),
      allowedExternalRanges: listOf(
        cidr(),
        'The addresses that a Service may claim as externalIPs or loadBalancerIP. Default: none.',
      ),
    },
    { description: "The tenant's Services." },
  ),
  dns: fields(
    { image: imageName("CoreDNS. Default: the upstream image, from the control plane's imageRegistry.") },
    { description: "The tenant's DNS server." },
  ),
  pods: Pods,
  network: Network,
  ingress: Ingress,
  allowedAnnotations: listOf(
    namePattern(),
    'The annotations of pods, Services, Ingresses, routes and custom resources that go to the host. Default: none.',
  ),
  imports: listOf(Import, 'Objects of the host that the tenant gets a copy of.'),
  customResources: listOf(definitionName(), "The kinds whose objects go to the host's operators."),
  metrics: fields(
    { enabled: Type.Boolean({ description: "Serve the metrics API from the host's, if it has one. Default: true." }) },
    { description: 'For kubectl top and autoscaling.' },
  ),
  quota: Quota,
  syncLimits: SyncLimits,
});
export type NestedClusterSpec = Type.Static<typeof Spec>;

const Status = fields({
  ...commonStatus,
  lastRestore: text('The last restore that the Node list has been set right after, by UID.'),
  initialization: fields({
    provisioned: Type.Boolean({ description: 'Cluster API may connect to the tenant.' }),
  }),
  workloadNamespace: text('The workload namespace in effect.', { maxLength: 63 }),
  nodeMode: choice(NODE_MODES, 'The node mode in effect.'),
  failureDomains: Type.Array(Type.Object({ name: Type.String() }), {
    description: 'The zones of the host nodes that the tenant may use.',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
  }),
});

export interface NestedCluster extends KubeObject {
  spec?: NestedClusterSpec;
  status?: Type.Static<typeof Status>;
}

const IN_EFFECT = valueOr('oldSelf', 'status.workloadNamespace', '');
const named = (self: string): string => valueOr(self, 'spec.workloadNamespace', '');

export const NESTED_CLUSTERS: Kind<NestedCluster> = {
  apiVersion: `infrastructure.cluster.x-k8s.io/${API_VERSION}`,
  kind: 'NestedCluster',
  plural: 'nestedclusters',
  shortName: 'nc',
  description: 'How a tenant sits on the host.',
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
  ],
};
