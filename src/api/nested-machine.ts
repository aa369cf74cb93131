import * as Type from 'typebox/type';
import type { KubeObject, Resource } from '../kube/objects.js';
import { API_VERSION, conditionColumn, type Kind } from './kind.js';
import { Toleration } from './placement.js';
import { commonStatus, fields, labelMap, mapOf, quantity, rules, text } from './schema.js';

export const DEFAULT_CAPACITY = { cpu: '4', memory: '16Gi', 'ephemeral-storage': '100Gi', pods: '110' } as const;

const defaults = Object.entries(DEFAULT_CAPACITY).map(([name, amount]) => `${name} ${amount}`);

export const MachinePlacement = fields(
  { nodeSelector: labelMap('As in a pod.'), tolerations: Type.Array(Toleration, { description: 'As in a pod.' }) },
  { description: "Where on the host the Node's pods run. The Machine's failure domain narrows it to one zone." },
);

const settings = {
  placement: MachinePlacement,
  capacity: mapOf(quantity('An amount.'), {
    description: `The Node's capacity. Each entry replaces its default: ${defaults.join(', ')}.`,
    maxProperties: 32,
  }),
};

const Spec = fields({
  ...settings,
  providerID: text('Set by the provider. It ties the Machine to its Node.', {
    maxLength: 512,
    ...rules({ rule: 'self == oldSelf', message: 'cannot change: make a new Machine' }),
  }),
});

const Status = fields({
  ...commonStatus,
  lastRestore: text('The last restore that the Node has been set right after, by UID.'),
  initialization: fields({ provisioned: Type.Boolean({ description: 'The Node has been registered.' }) }),
  failureDomain: text('The zone that its pods run in, if it has one.'),
  addresses: Type.Array(Type.Object({ type: Type.String(), address: Type.String() }), {
    description: "The Node's addresses.",
  }),
});

export interface NestedMachine extends KubeObject {
  spec?: Type.Static<typeof Spec>;
  status?: Type.Static<typeof Status>;
}

const TemplateStatus = fields({
  capacity: mapOf(quantity('An amount.'), { description: 'What each Node will have, for scaling from zero.' }),
  nodeInfo: fields({ architecture: Type.String(), operatingSystem: Type.String() }),
});

export interface NestedMachineTemplate extends KubeObject {
  spec?: { template?: { spec?: NestedMachine['spec'] } };
  status?: Type.Static<typeof TemplateStatus>;
}

export const NESTED_MACHINE_TEMPLATES: Resource<NestedMachineTemplate> = {
  apiVersion: `infrastructure.cluster.x-k8s.io/${API_VERSION}`,
  kind: 'NestedMachineTemplate',
  plural: 'nestedmachinetemplates',
};

export const NESTED_MACHINES: Kind<NestedMachine> = {
  apiVersion: `infrastructure.cluster.x-k8s.io/${API_VERSION}`,
  kind: 'NestedMachine',
  plural: 'nestedmachines',
  shortName: 'nm',
  description: 'One Node of a tenant: a share of the host with a capacity, not a kubelet.',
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
