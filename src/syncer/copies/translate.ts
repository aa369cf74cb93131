import type { ConfigMap, Secret } from '../../kube/resources.js';

// Kubelets, ingress controllers and operators look for these. Others make the host's controllers act.
const KEPT_TYPES = new Set(
  ['dockerconfigjson', 'dockercfg', 'tls', 'basic-auth'].map((name) => `kubernetes.io/${name}`),
);

const nonEmpty = <T extends object>(map: T | undefined): T | undefined =>
  map && Object.keys(map).length > 0 ? map : undefined;

export function configMapContents({ data, binaryData }: ConfigMap): Omit<ConfigMap, 'metadata'> {
  return { data: nonEmpty(data), binaryData: nonEmpty(binaryData) };
}

export function secretContents({ data, type = '' }: Secret): Omit<Secret, 'metadata'> {
  return { data: nonEmpty(data), type: KEPT_TYPES.has(type) ? type : 'Opaque' };
}
