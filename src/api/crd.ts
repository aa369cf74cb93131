import * as Type from 'typebox/type';
import { groupOf } from '../kube/objects.js';
import type { CustomDefinition } from '../kube/resources.js';
import { CLUSTER_NAME_LABEL, CONTRACT_LABEL } from './cluster-api.js';
import { API_VERSION, type Column, conditionColumn, type Kind } from './kind.js';
import { NESTED_ALLOWANCES } from './nested-allowance.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS } from './nested-backup.js';
import { NESTED_BOOTSTRAP_CONFIGS } from './nested-bootstrap-config.js';
import { NESTED_CLUSTERS } from './nested-cluster.js';
import { NESTED_CLUSTER_CLAIMS } from './nested-cluster-claim.js';
import { NESTED_CLUSTER_POOLS } from './nested-cluster-pool.js';
import { NESTED_CONTROL_PLANES } from './nested-control-plane.js';
import { NESTED_MACHINES } from './nested-machine.js';
import { NESTED_RESTORES } from './nested-restore.js';
import { fields, rules, textMap } from './schema.js';

export const KINDS: readonly Kind[] = [
  NESTED_CLUSTERS,
  NESTED_CONTROL_PLANES,
  NESTED_MACHINES,
  NESTED_BOOTSTRAP_CONFIGS,
  NESTED_BACKUPS,
  NESTED_BACKUP_SCHEDULES,
  NESTED_RESTORES,
  NESTED_ALLOWANCES,
  NESTED_CLUSTER_POOLS,
  NESTED_CLUSTER_CLAIMS,
];

const AGE: Column = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };
const CLUSTER: Column = {
  name: 'Cluster',
  type: 'string',
  jsonPath: `.metadata.labels['${CLUSTER_NAME_LABEL.replaceAll('.', '\\.')}']`,
};
const HEADER = { apiVersion: Type.String(), kind: Type.String(), metadata: { type: 'object' } };

function definition(
  group: string,
  names: { kind: string; plural: string; shortName: string; clusterWide?: boolean },
  version: object,
): CustomDefinition {
  const { kind, plural, shortName } = names;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, labels: { [CONTRACT_LABEL]: API_VERSION } },
    spec: {
      group,
      scope: names.clusterWide ? 'Cluster' : 'Namespaced',
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        shortNames: [shortName],
        // A command on the category in one namespace would also take every cluster-wide object.
        categories: names.clusterWide ? undefined : ['cluster-api'],
      },
      versions: [{ name: API_VERSION, served: true, storage: true, ...version }],
    },
  };
}

function objectDefinition(kind: Kind): CustomDefinition {
  const scale = {
    specReplicasPath: `.spec.${kind.scaledBy}`,
    statusReplicasPath: `.status.${kind.scaledBy}`,
    labelSelectorPath: '.status.selector',
  };
  const cluster = kind.templateSpec ? CLUSTER : { ...CLUSTER, jsonPath: '.spec.clusterName' };
  const columns =
    kind.clusterWide || kind.outlivesClusters
      ? kind.columns
      : [cluster, ...kind.columns, conditionColumn('Paused', 'Paused', 'status', 1)];
  const metadata = fields({ name: Type.String({ maxLength: kind.longestName }) });
  return definition(groupOf(kind.apiVersion), kind, {
    additionalPrinterColumns: [...columns, AGE],
    ...(kind.status && { subresources: { status: {}, ...(kind.scaledBy && { scale }) } }),
    schema: {
      openAPIV3Schema: {
        type: 'object',
        description: kind.description,
        properties: { ...HEADER, ...(kind.longestName && { metadata }), spec: kind.spec, status: kind.status },
        ...('required' in kind.spec && { required: ['spec'] }),
        ...(kind.rules && rules(...kind.rules)),
      },
    },
  });
}

/** Rules against change are left out: Cluster API finds a template's drift by changing it in a dry run. */
function withoutTransitionRules(schema: Type.TSchema): unknown {
  return JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === 'x-kubernetes-validations'
      ? (value as { rule: string }[]).filter(({ rule }) => !rule.includes('oldSelf'))
      : value,
  );
}

function templateDefinition(kind: Kind, spec: Type.TSchema): CustomDefinition {
  const metadata = fields({
    labels: textMap('These labels are put on each object that is created from the template.'),
    annotations: textMap('These annotations are put on each object that is created from the template.'),
  });
  const template = {
    type: 'object',
    // Cluster API cannot clone a template that lacks this field.
    default: {},
    properties: { metadata, spec: { ...(withoutTransitionRules(spec) as object), default: {} } },
  };
  const names = {
    kind: `${kind.kind}Template`,
    plural: `${kind.kind.toLowerCase()}templates`,
    shortName: `${kind.shortName}t`,
  };
  return definition(groupOf(kind.apiVersion), names, {
    additionalPrinterColumns: [AGE],
    ...(kind.templateStatus && { subresources: { status: {} } }),
    schema: {
      openAPIV3Schema: {
        type: 'object',
        description: `Cluster API creates each ${kind.kind} from this template.`,
        properties: {
          ...HEADER,
          spec: { type: 'object', default: {}, properties: { template } },
          status: kind.templateStatus,
        },
      },
    },
  });
}

export function customResourceDefinitions(): CustomDefinition[] {
  return KINDS.flatMap((kind) => [
    objectDefinition(kind),
    ...(kind.templateSpec ? [templateDefinition(kind, kind.templateSpec)] : []),
  ]);
}
