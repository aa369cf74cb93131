import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { API_VERSION, conditionColumn, type Kind } from './kind.js';
import { TaintEffect } from './placement.js';
import {
  commonStatus,
  fields,
  flag,
  keyedBy,
  LABEL_KEY_PATTERN,
  LABEL_VALUE_PATTERN,
  labelMap,
  text,
} from './schema.js';

const Taint = Type.Object({
  key: text("This is the taint's key.", { maxLength: 317, pattern: LABEL_KEY_PATTERN }),
  value: Type.Optional(
    text("This is the taint's value.", { minLength: 0, maxLength: 63, pattern: LABEL_VALUE_PATTERN }),
  ),
  effect: TaintEffect,
});

const Spec = fields({
  nodeLabels: labelMap('The Node starts with these labels.'),
  nodeTaints: Type.Array(Taint, {
    description: 'The Node starts with these taints.',
    maxItems: 64,
    ...keyedBy('key', 'effect'),
  }),
});

const Status = fields({
  ...commonStatus,
  initialization: fields({
    dataSecretCreated: flag('This is true once the bootstrap Secret exists.'),
  }),
  dataSecretName: text("This names the bootstrap Secret. The Node's kubeconfig is in its key `value`."),
});

export interface NestedBootstrapConfig extends KubeObject {
  spec?: Type.Static<typeof Spec>;
  status?: Type.Static<typeof Status>;
}

export const NESTED_BOOTSTRAP_CONFIGS: Kind<NestedBootstrapConfig> = {
  apiVersion: `bootstrap.cluster.x-k8s.io/${API_VERSION}`,
  kind: 'NestedBootstrapConfig',
  plural: 'nestedbootstrapconfigs',
  shortName: 'nbc',
  description:
    'A NestedBootstrapConfig gives a Node its labels and taints, and creates the credentials with which the Node registers.',
  spec: Spec,
  templateSpec: Spec,
  status: Status,
  columns: [conditionColumn('Ready', 'Ready'), { name: 'Secret', type: 'string', jsonPath: '.status.dataSecretName' }],
};
