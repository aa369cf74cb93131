import * as Type from 'typebox/type';
import type { KubeObject, Resource } from '../kube/objects.js';
import { conditionColumn, inGroup, type Kind } from './kind.js';
import { Toleration } from './placement.js';
import { commonStatus, fields, flag, labelMap, quantityMap, resourceList, rules, section, text } from './schema.js';

export const DEFAULT_CAPACITY = { cpu: '4', memory: '16Gi', 'ephemeral-storage': '100Gi', pods: '110' } as const;

const defaults = Object.entries(DEFAULT_CAPACITY).map(([name, amount]) => `${name} ${amount}`);

export const PLACEMENT_FIELDS = {
  nodeSelector: labelMap('This works as the field of the same name in a pod.'),
  tolerations: Type.Array(Toleration, { description: 'This works as the field of the same name in a pod.' }),
};

const MachinePlacement = section(
  "These settings choose the host nodes for the Node's pods. If the Machine has a failure domain, only that zone is used.",
  PLACEMENT_FIELDS,
);

const settings = {
  placement: MachinePlacement,
  capacity: resourceList(
    `The Node reports this capacity. Each entry replaces one of the defaults: ${defaults.join(', ')}. On a host with small nodes, the defaults shrink to what one host node can give a pod.`,
  ),
};

const Spec = fields({
  ...settings,
  providerID: text('The provider sets this ID, by which Cluster API matches the Machine to its Node.', {
    maxLength: 512,
    ...rules({ rule: 'self == oldSelf', message: 'cannot change: make a new Machine' }),
  }),
});

const Status = fields({
  ...commonStatus,
  lastRestore: text('This is the UID of the last NestedRestore after which the Node was registered again.'),
  initialization: fields({
    provisioned: flag('This is true once the Node has been registered.'),
  }),
  failureDomain: text("The Node's pods run in this zone, if the Machine has one."),
  capacity: quantityMap('The provider gave the Node this capacity.'),
  addresses: Type.Array(Type.Object({ type: Type.String(), address: Type.String() }), {
    description: "This lists the Node's addresses.",
  }),
});

export interface NestedMachine extends KubeObject {
  spec?: Type.Static<typeof Spec>;
  status?: Type.Static<typeof Status>;
}

const TemplateStatus = fields({
  capacity: quantityMap(
    'Each Node will have this capacity, or less where a default meets a busy host. An autoscaler reads it to scale up from zero.',
  ),
  nodeInfo: fields({ architecture: Type.String(), operatingSystem: Type.String() }),
});

export interface NestedMachineTemplate extends KubeObject {
  spec?: { template?: { spec?: NestedMachine['spec'] } };
  status?: Type.Static<typeof TemplateStatus>;
}

export const NESTED_MACHINE_TEMPLATES: Resource<NestedMachineTemplate> = inGroup(
  'infrastructure',
  'NestedMachineTemplate',
);

export const NESTED_MACHINES: Kind<NestedMachine> = {
  ...inGroup('infrastructure', 'NestedMachine'),
  shortName: 'nm',
  description:
    'A NestedMachine gives a tenant one Node. The Node is a share of the host with a set capacity, and has no kubelet of its own.',
  spec: Spec,
  templateSpec: fields(settings),
  status: Status,
  templateStatus: TemplateStatus,
  columns: [
    conditionColumn('Ready', 'Ready'),
    conditionColumn('Reason', 'Ready', 'reason'),
    { name: 'Provider ID', type: 'string', jsonPath: '.spec.providerID', priority: 1 },
  ],
};
