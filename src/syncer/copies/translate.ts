import type { ConfigMap, Secret } from '../../kube/resources.js';

// The kubelet needs these two types to pull images. Others mean something to the host's controllers.
const PULL_TYPES = new Set(['kubernetes.io/dockerconfigjson', 'kubernetes.io/dockercfg']);

const nonEmpty = <T extends object>(map: T | undefined): T | undefined =>
  map && Object.keys(map).length > 0 ? map : undefined;

export function configMapContents({ data, binaryData }: ConfigMap): Omit<ConfigMap, 'metadata'> {
  return { data: nonEmpty(data), binaryData: nonEmpty(binaryData) };
}

export function secretContents({ data, type = '' }: Secret): Omit<Secret, 'metadata'> {
  return { data: nonEmpty(data), type: PULL_TYPES.has(type) ? type : 'Opaque' };
}
