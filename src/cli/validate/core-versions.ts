import { CLUSTERS } from '../../api/cluster-api.js';
import { groupOf } from '../../kube/objects.js';
import type { Path, Problem } from './finding.js';
import { type Tree, treeAt } from './tree.js';
import { wrongType } from './wrong-type.js';

const IN_TEMPLATE: Path = ['spec', 'template', 'spec', 'version'];
const VERSIONS: ReadonlyMap<string, Path> = new Map([
  ['Cluster', ['spec', 'topology', 'version']],
  ['Machine', ['spec', 'version']],
  ['MachineDeployment', IN_TEMPLATE],
  ['MachinePool', IN_TEMPLATE],
  ['MachineSet', IN_TEMPLATE],
]);

/** We have no schemas for Cluster API's own kinds, but this one mistake is made in them as often as in ours. */
export function coreVersionProblems(apiVersion: string, kind: string, tree: Tree): Problem[] {
  const path = groupOf(apiVersion) === groupOf(CLUSTERS.apiVersion) ? VERSIONS.get(kind) : undefined;
  const version = path && treeAt(tree, path);
  return path && typeof version?.value === 'number' ? [{ path, message: wrongType('string', path, version) }] : [];
}
