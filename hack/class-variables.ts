import { KINDS } from '../src/api/crd.js';
import type { Kind } from '../src/api/kind.js';
import type { Schema } from '../src/cli/validate/structure.js';

// Which variable of the ClusterClass fills which field. A new field gets one with no change here.

/** The fields that have no variable, each with the reason. */
export const WITHOUT_VARIABLE: Readonly<Record<string, string>> = {
  'NestedCluster.controlPlaneEndpoint': 'The Cluster has this field itself.',
  'NestedCluster.lifetime.extensionSeconds': 'capn extend writes it, and Cluster API would undo that.',
  'NestedControlPlane.version': 'Cluster API fills it from the topology.',
  'NestedControlPlane.replicas': 'Cluster API fills it from the topology.',
  'NestedControlPlane.rollout': 'Cluster API fills it from the topology.',
  'NestedControlPlane.restoreFrom': 'It takes a right that Cluster API would lend to anyone.',
  'NestedControlPlane.prepareMove': 'It takes a right that Cluster API would lend to anyone.',
  'NestedControlPlane.sleep.after': 'capn sleep writes it, and Cluster API would undo that.',
  'NestedControlPlane.sleep.wakeAfter': 'capn wake and capn connect write it, and Cluster API would undo that.',
  'NestedMachine.providerID': 'The provider sets it.',
};

/** The names that do not follow from the field's path. */
const NAMES: Readonly<Record<string, string>> = {
  'NestedControlPlane.etcd.storage.className': 'storageClass',
  'NestedControlPlane.etcd.storage.size': 'storageSize',
  'NestedBootstrapConfig.nodeLabels': 'workerLabels',
  'NestedBootstrapConfig.nodeTaints': 'workerTaints',
};

/** Cluster API applies a patch to the templates that these match. */
const MATCHES: Readonly<Record<string, object>> = {
  NestedCluster: { infrastructureCluster: true },
  NestedControlPlane: { controlPlane: true },
};
const WORKERS = { machineDeploymentClass: { names: ['worker'] } };

export interface ClassVariable {
  readonly name: string;
  readonly kind: Kind;
  readonly matchResources: object;
  /** Below `spec`. */
  readonly path: readonly string[];
  readonly schema: Schema;
}

const idOf = ({ kind }: Kind, path: readonly string[]): string => [kind, ...path].join('.');

function withoutLeftOut(id: string, schema: Schema): Schema {
  if (!schema.properties) return schema;
  const kept = Object.entries(schema.properties).filter(([name]) => !WITHOUT_VARIABLE[`${id}.${name}`]);
  const properties = Object.fromEntries(kept.map(([name, one]) => [name, withoutLeftOut(`${id}.${name}`, one)]));
  return { ...schema, properties };
}

/** A section is one variable, unless a field in it has a name of its own: no field may be set in two ways. */
function variablesAt(kind: Kind, path: readonly string[], schema: Schema): ClassVariable[] {
  const id = idOf(kind, path);
  if (path.length === 0 || Object.keys(NAMES).some((named) => named.startsWith(`${id}.`)))
    return Object.entries(schema.properties ?? {}).flatMap(([name, one]) => variablesAt(kind, [...path, name], one));
  const matchResources = MATCHES[kind.kind] ?? WORKERS;
  const words = matchResources === WORKERS ? ['worker', ...path] : path;
  const name = NAMES[id] ?? words.join('.').replace(/\.(.)/g, (_, first: string) => first.toUpperCase());
  return [{ name, kind, matchResources, path, schema }];
}

export function classVariables(kinds: readonly Kind[] = KINDS): ClassVariable[] {
  const variables = kinds
    .filter(({ templateSpec }) => templateSpec)
    .flatMap((kind) => variablesAt(kind, [], withoutLeftOut(kind.kind, kind.spec as Schema)));
  const repeated = variables.find((one) => one !== variables.find(({ name }) => name === one.name));
  if (repeated)
    throw new Error(
      `two fields would have the variable ${repeated.name}: give ${idOf(repeated.kind, repeated.path)} another name in hack/class-variables.ts`,
    );
  return variables;
}
