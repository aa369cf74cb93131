import type { KubeObject } from '../../kube/objects.js';

const TOPOLOGY_MANAGER = 'capi-topology';

interface FieldSet {
  readonly [field: string]: FieldSet | undefined;
}

/** Whether the Cluster's ClusterClass sets this field, given by its dotted path below `spec`. */
export function isSetByClass({ metadata }: KubeObject, path: string): boolean {
  const { managedFields = [] } = metadata as { managedFields?: { manager?: string; fieldsV1?: FieldSet }[] };
  const steps = ['spec', ...path.split('.')];
  return managedFields.some(
    ({ manager, fieldsV1 }) =>
      manager === TOPOLOGY_MANAGER && steps.reduce((set, step) => set?.[`f:${step}`], fieldsV1),
  );
}

/** Cluster API would put such a field back within moments, and the command would seem to have worked. */
export function refuseIfSetByClass(object: KubeObject, path: string): void {
  if (!isSetByClass(object, path)) return;
  throw new Error(
    `${object.kind}.spec.${path} comes from the ClusterClass, so Cluster API would undo a change: change it in the Cluster's spec.topology.variables, or remove it there`,
  );
}
