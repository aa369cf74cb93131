import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { API_VERSION, conditionColumn, type Kind } from './kind.js';
import { TaintEffect } from './placement.js';
import { commonStatus, fields, LABEL_KEY_PATTERN, LABEL_VALUE_PATTERN, labelMap, text } from './schema.js';

const Taint = Type.Object({
  key: text('The key.', { maxLength: 317, pattern: LABEL_KEY_PATTERN }),
  value: Type.Optional(text('The value.', { minLength: 0, maxLength: 63, pattern: LABEL_VALUE_PATTERN })),
  effect: TaintEffect,
});

const Spec = fields({
  nodeLabels: labelMap('Labels that the Node starts with.'),
  nodeTaints: Type.Array(Taint, {
    description: 'Taints that the Node starts with.',
    maxItems: 64,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['key', 'effect'],
  }),
});

const Status = fields({
  ...commonStatus,
  initialization: fields({ dataSecretCreated: Type.Boolean({ description: 'The bootstrap Secret exists.' }) }),
  dataSecretName: text("The bootstrap Secret. Its key value holds the Node's kubeconfig."),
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
  description: "A Node's labels and taints. It yields the credentials that the Node registers with.",
  spec: Spec,
  templateSpec: Spec,
  status: Status,
  columns: [conditionColumn('Ready', 'Ready'), { name: 'Secret', type: 'string', jsonPath: '.status.dataSecretName' }],
};
