import { IMPORT_TARGET_ANNOTATION } from '../../api/labels.js';
import { keyOf, type KubeObject } from '../../kube/objects.js';
import type { Pod } from '../../kube/resources.js';
import { isFinished } from '../../kube/workloads.js';
import { originOf } from '../naming.js';

// Cache indexes that several kinds use. Each returns the values under which an object can be looked up.

export const ifSet = (value: string | undefined): string[] => (value ? [value] : []);

export const byNamespace = ({ metadata }: KubeObject): string[] => ifSet(metadata.namespace);

/** A finished pod no longer has its addresses. */
export const byAddress = (pod: Pod): string[] =>
  isFinished(pod) ? [] : (pod.status?.podIPs ?? []).map(({ ip }) => ip);

/** For a host object: the key of the tenant object that it was made from. */
export const byOrigin = (object: KubeObject): string[] => originOf(object).map(keyOf);

/** For a Secret or ConfigMap that the manager has staged: the key that it is to have in the tenant. */
export const byImportTarget = ({ metadata }: KubeObject): string[] =>
  ifSet(metadata.annotations?.[IMPORT_TARGET_ANNOTATION]);
