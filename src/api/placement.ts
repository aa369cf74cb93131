import * as Type from 'typebox/type';
import { choice, count, fields, labelMap, labelValues, objectName, optional, section, text } from './schema.js';

const Requirements = Type.Array(
  Type.Object({ key: Type.String(), operator: Type.String(), values: Type.Optional(Type.Array(Type.String())) }),
);
const LabelSelector = fields({
  matchLabels: labelValues('An object must have all of these labels.'),
  matchExpressions: Requirements,
});
const NodeTerm = fields({ matchExpressions: Requirements, matchFields: Requirements });
const Weight = count('A term with a higher weight counts for more.', { minimum: 1, maximum: 100 });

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

export const TaintEffect = choice(
  ['NoSchedule', 'PreferNoSchedule', 'NoExecute'],
  'The effect says what happens to a pod that does not tolerate the taint.',
);

export const Toleration = fields({
  key: Type.String(),
  operator: choice(['Equal', 'Exists'], "The operator says how the taint's value is compared."),
  value: Type.String(),
  effect: TaintEffect,
  tolerationSeconds: Type.Integer({ format: 'int64' }),
});

const SpreadConstraint = Type.Object({
  maxSkew: count('The numbers of pods in two domains may differ by at most this much.', { minimum: 1 }),
  topologyKey: text('Nodes with the same value of this label form one domain.', { maxLength: 317 }),
  whenUnsatisfiable: choice(
    ['DoNotSchedule', 'ScheduleAnyway'],
    'This says what happens to a pod that would exceed maxSkew.',
  ),
  ...optional({
    labelSelector: LabelSelector,
    matchLabelKeys: Type.Array(Type.String()),
    minDomains: count('The skew is worked out as if there were at least this many domains.', { minimum: 1 }),
    nodeAffinityPolicy: choice(
      ['Honor', 'Ignore'],
      "Honor counts only the nodes that match the pod's node affinity and node selector.",
    ),
    nodeTaintsPolicy: choice(['Honor', 'Ignore'], 'Honor counts only the nodes whose taints the pod tolerates.'),
  }),
});

export const Placement = fields({
  nodeSelector: labelMap('This works as the field of the same name in a pod.'),
  tolerations: Type.Array(Toleration, { description: 'This works as the field of the same name in a pod.' }),
  affinity: section('This works as the field of the same name in a pod.', {
    nodeAffinity: NodeAffinity,
    podAffinity: PodAffinity,
    podAntiAffinity: PodAffinity,
  }),
  topologySpreadConstraints: Type.Array(SpreadConstraint, {
    description: 'This works as the field of the same name in a pod.',
  }),
  priorityClassName: objectName('This names a PriorityClass of the host.'),
});
export type Placement = Type.Static<typeof Placement>;
