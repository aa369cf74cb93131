import * as Type from 'typebox/type';
import { choice, count, fields, labelMap, objectName, text } from './schema.js';

const Requirements = Type.Array(
  Type.Object({ key: Type.String(), operator: Type.String(), values: Type.Optional(Type.Array(Type.String())) }),
);
const LabelSelector = fields({ matchLabels: labelMap('Labels that must all match.'), matchExpressions: Requirements });
const NodeTerm = fields({ matchExpressions: Requirements, matchFields: Requirements });
const Weight = count('How much the term counts.', { minimum: 1, maximum: 100 });

const PodTerm = Type.Object({
  topologyKey: Type.String(),
  labelSelector: Type.Optional(LabelSelector),
  namespaceSelector: Type.Optional(LabelSelector),
  namespaces: Type.Optional(Type.Array(Type.String())),
  matchLabelKeys: Type.Optional(Type.Array(Type.String())),
  mismatchLabelKeys: Type.Optional(Type.Array(Type.String())),
});

const PodAffinity = fields({
  requiredDuringSchedulingIgnoredDuringExecution: Type.Array(PodTerm),
  preferredDuringSchedulingIgnoredDuringExecution: Type.Array(
    Type.Object({ weight: Weight, podAffinityTerm: PodTerm }),
  ),
});

const NodeAffinity = fields({
  requiredDuringSchedulingIgnoredDuringExecution: Type.Object({ nodeSelectorTerms: Type.Array(NodeTerm) }),
  preferredDuringSchedulingIgnoredDuringExecution: Type.Array(Type.Object({ weight: Weight, preference: NodeTerm })),
});

export const TaintEffect = choice(['NoSchedule', 'PreferNoSchedule', 'NoExecute'], 'What the taint does.');

export const Toleration = fields({
  key: Type.String(),
  operator: choice(['Equal', 'Exists'], 'How the value is compared.'),
  value: Type.String(),
  effect: TaintEffect,
  tolerationSeconds: Type.Integer({ format: 'int64' }),
});

const SpreadConstraint = Type.Object({
  maxSkew: count('The largest difference between two domains.', { minimum: 1 }),
  topologyKey: text('The node label that names a domain.', { maxLength: 317 }),
  whenUnsatisfiable: choice(['DoNotSchedule', 'ScheduleAnyway'], 'What to do when the skew cannot be kept.'),
  labelSelector: Type.Optional(LabelSelector),
  matchLabelKeys: Type.Optional(Type.Array(Type.String())),
  minDomains: Type.Optional(count('The fewest domains to count.', { minimum: 1 })),
  nodeAffinityPolicy: Type.Optional(choice(['Honor', 'Ignore'], 'Whether node affinity narrows the domains.')),
  nodeTaintsPolicy: Type.Optional(choice(['Honor', 'Ignore'], 'Whether taints narrow the domains.')),
});

export const Placement = fields({
  nodeSelector: labelMap('As in a pod.'),
  tolerations: Type.Array(Toleration, { description: 'As in a pod.' }),
  affinity: fields(
    { nodeAffinity: NodeAffinity, podAffinity: PodAffinity, podAntiAffinity: PodAffinity },
    { description: 'As in a pod.' },
  ),
  topologySpreadConstraints: Type.Array(SpreadConstraint, { description: 'As in a pod.' }),
  priorityClassName: objectName('A PriorityClass of the host.'),
});
export type Placement = Type.Static<typeof Placement>;
