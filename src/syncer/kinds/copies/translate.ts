import type { ConfigMap, Secret } from '../../../kube/resources.js';

// Kubelets, ingress controllers and operators look for these. Others make the host's controllers act.
const KEPT_TYPES = new Set(
  ['dockerconfigjson', 'dockercfg', 'tls', 'basic-auth'].map((name) => `kubernetes.io/${name}`),
);

const nonEmpty = <T extends object>(map: T | undefined): T | undefined =>
  map && Object.keys(map).length > 0 ? map : undefined;

export function configMapContents({ data, binaryData }: ConfigMap): Omit<ConfigMap, 'metadata'> {
  return { data: nonEmpty(data), binaryData: nonEmpty(binaryData) };
}

/**
 * Restored data names an earlier CA until the controller manager publishes the present one. Most programs read the
 * file once, so a pod that started meanwhile would never reach the API.
 */
export function withCurrentCa(configMap: ConfigMap, ca: string): ConfigMap {
  const { metadata, data } = configMap;
  if (metadata.name !== 'kube-root-ca.crt' || data?.['ca.crt']?.includes(ca.trim())) return configMap;
  return { ...configMap, data: { ...data, 'ca.crt': ca } };
}

export function secretContents({ data, type = '' }: Secret): Omit<Secret, 'metadata'> {
  return { data: nonEmpty(data), type: KEPT_TYPES.has(type) ? type : 'Opaque' };
}
