import type { KubeObject } from '../../../kube/objects.js';

/** A host object's status in the tenant's words. The two objects count their generations apart. */
export function statusInTenant(
  { metadata }: KubeObject,
  host: KubeObject & { status?: unknown },
  reword: (text: string) => string,
): unknown {
  const { generation = 1 } = metadata;
  return JSON.parse(JSON.stringify(host.status), (key, value: unknown) => {
    if (key === 'observedGeneration' && typeof value === 'number')
      return value === host.metadata.generation ? generation : generation - 1;
    return typeof value === 'string' ? reword(value) : value;
  });
}
