import type { Reference } from '../../../api/host-access.js';
import type { KubeObject, ObjectName } from '../../../kube/objects.js';
import { type AnnotationRights, passedAnnotations } from '../../annotations/passed.js';
import { hostMetadata, hostName, type HostScope, mergeMetadata } from '../../naming.js';
import { unsupported } from '../../refusal.js';
import { usesAnnotation } from '../copies/uses.js';

export type CustomObject = KubeObject & { status?: unknown };

/** One name that an object holds. */
export type NamedReference = Reference & { readonly name: string };

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The host's own Secret must not have the name of our copy, which a pod that mounts it will need. */
export const referredName = (name: ObjectName, { madeByHost }: Reference): string =>
  madeByHost ? hostName(name, ':from-host') : hostName(name);

interface Renaming {
  readonly path: string;
  readonly name: (name: string) => string;
  readonly namespace: (namespace: unknown) => string;
}

/** A value of another shape than the path says is refused: it might reach the operator with a name unchanged. */
function renamedAt(value: unknown, [step, ...rest]: readonly string[], renaming: Renaming): unknown {
  if (value === undefined || value === null || value === '') return value;
  if (step === undefined && typeof value === 'string') return renaming.name(value);
  if (step === '[]' && Array.isArray(value)) return value.map((item) => renamedAt(item, rest, renaming));
  if (step === undefined || step === '[]' || !isMap(value))
    throw unsupported(renaming.path, 'it does not have the shape that its NestedAllowance says');
  if (!Object.hasOwn(value, step)) return value;
  const besideName =
    rest.length === 0 && step === 'name' && value.namespace ? { namespace: renaming.namespace(value.namespace) } : {};
  return { ...value, ...besideName, [step]: renamedAt(value[step], rest, renaming) };
}

export function translateCustom(
  hostScope: HostScope,
  object: CustomObject,
  references: readonly Reference[],
  rights: AnnotationRights,
): { host: CustomObject; named: NamedReference[] } {
  const { metadata, status: _status, ...contents } = object;
  const named: NamedReference[] = [];
  const body = references.reduce<unknown>((value, reference) => {
    const { path } = reference;
    return renamedAt(value, path.replaceAll('[]', '.[]').split('.'), {
      path,
      name: (name) => {
        named.push({ ...reference, name });
        return referredName({ namespace: metadata.namespace, name }, reference);
      },
      namespace: (namespace) => {
        if (namespace !== metadata.namespace) throw unsupported(path, 'it must name an object of its own namespace');
        return hostScope.namespace;
      },
    });
  }, contents);
  const copied = (kind: Reference['kind']): string[] =>
    named.filter((one) => one.kind === kind && !one.madeByHost).map(({ name }) => name);
  const annotations = {
    ...passedAnnotations(object, rights),
    ...usesAnnotation('secrets', copied('Secret')),
    ...usesAnnotation('configMaps', copied('ConfigMap')),
  };
  return {
    host: { ...(body as object), metadata: mergeMetadata(hostMetadata(hostScope, metadata), { annotations }) },
    named,
  };
}

/** A host object's status with the tenant's names. The two objects count their generations apart. */
export function statusInTenant(
  { metadata }: KubeObject,
  host: KubeObject & { status?: unknown },
  translateMessage: (text: string) => string,
): unknown {
  const { generation = 1 } = metadata;
  return JSON.parse(JSON.stringify(host.status), (key, value: unknown) => {
    if (key === 'observedGeneration' && typeof value === 'number')
      return value === host.metadata.generation ? generation : generation - 1;
    return typeof value === 'string' ? translateMessage(value) : value;
  });
}
