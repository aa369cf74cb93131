import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { conditionColumn, inGroup, type Kind } from './kind.js';
import { TaintEffect } from './placement.js';
import * as schema from './schema.js';

const Taint = Type.Object({
  key: schema.text("This is the taint's key.", { maxLength: 317, pattern: schema.LABEL_KEY_PATTERN }),
  value: Type.Optional(
    schema.text("This is the taint's value.", { minLength: 0, maxLength: 63, pattern: schema.LABEL_VALUE_PATTERN }),
  ),
  effect: TaintEffect,
});

const Spec = schema.fields({
  nodeLabels: schema.labelMap('The Node starts with these labels.'),
  nodeTaints: Type.Array(Taint, {
    description: 'The Node starts with these taints.',
    maxItems: 64,
    ...schema.keyedBy('key', 'effect'),
  }),
});

const Status = schema.fields({
  ...schema.commonStatus,
  initialization: schema.fields({
    dataSecretCreated: schema.flag('This is true once the bootstrap Secret exists.'),
  }),
  dataSecretName: schema.text("This names the bootstrap Secret. The Node's kubeconfig is in its key `value`."),
});

export interface NestedBootstrapConfig extends KubeObject {
  spec?: Type.Static<typeof Spec>;
  status?: Type.Static<typeof Status>;
}

export const NESTED_BOOTSTRAP_CONFIGS: Kind<NestedBootstrapConfig> = {
  ...inGroup('bootstrap', 'NestedBootstrapConfig'),
  shortName: 'nbc',
  description:
    'A NestedBootstrapConfig gives a Node its labels and taints, and creates the credentials with which the Node registers.',
  spec: Spec,
  templateSpec: Spec,
  status: Status,
  columns: [conditionColumn('Ready', 'Ready'), { name: 'Secret', type: 'string', jsonPath: '.status.dataSecretName' }],
};
