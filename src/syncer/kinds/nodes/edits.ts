import { DOMAIN, MACHINE_LABEL } from '../../../api/labels.js';
import { PROVIDER_ID_SCHEME } from '../../../api/names.js';
import { jsonAnnotation } from '../../../kube/lenient-json.js';
import { isExtendedResource } from '../../../kube/requests.js';
import type { Node } from '../../../kube/resources.js';
import { type Taint, taintId, withCordonTaint } from '../../../kube/taints.js';
import { isMirrored } from '../../naming.js';

// A mirrored Node records what we copied to it from the host. Whatever else it has was set in the tenant.

export const COPIED_ANNOTATION = `${DOMAIN}/copied`;
/** Apart from the other, because each must be written in the same request as what it describes. */
export const COPIED_STATUS_ANNOTATION = `${DOMAIN}/copied-status`;

export interface Copied {
  readonly labels?: Readonly<Record<string, string>>;
  readonly taints?: readonly string[];
  readonly unschedulable?: boolean;
}

export interface CopiedStatus {
  readonly resources?: readonly string[];
  readonly conditions?: readonly string[];
}

/** A Node that a user or a test has registered is not: we leave it and its pods alone. */
export const isOurNode = (node: Node): boolean =>
  isMirrored(node) ||
  !!node.metadata.labels?.[MACHINE_LABEL] ||
  !!node.spec?.providerID?.startsWith(PROVIDER_ID_SCHEME);

// The tenant can write anything in a record.
const lacks = (list: unknown, item: string): boolean => Array.isArray(list) && !list.includes(item);

export interface NodeEdits {
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly Taint[];
  readonly unschedulable: boolean;
}

export function editsOf(mirror: Node): NodeEdits {
  const copied = jsonAnnotation(mirror, COPIED_ANNOTATION) as Copied | undefined;
  const labels = Object.entries(mirror.metadata.labels ?? {});
  return {
    labels: Object.fromEntries(labels.filter(([key, value]) => copied?.labels && copied.labels[key] !== value)),
    taints: withCordonTaint(mirror.spec?.taints ?? [], false).filter((taint) => lacks(copied?.taints, taintId(taint))),
    unschedulable: !!mirror.spec?.unschedulable && !copied?.unschedulable,
  };
}

export interface StatusEdits {
  /** Extended resources, with their capacity. */
  readonly resources: Readonly<Record<string, string>>;
  readonly conditions: NonNullable<NonNullable<Node['status']>['conditions']>;
}

export function statusEditsOf(mirror: Node): StatusEdits {
  const copied = jsonAnnotation(mirror, COPIED_STATUS_ANNOTATION) as CopiedStatus | undefined;
  const { capacity = {}, conditions = [] } = mirror.status ?? {};
  const isOwn = ([name]: [string, string]): boolean => isExtendedResource(name) && lacks(copied?.resources, name);
  return {
    resources: Object.fromEntries(Object.entries(capacity).filter(isOwn)),
    conditions: conditions.filter(({ type }) => lacks(copied?.conditions, type)),
  };
}

/** Whether the tenant has set something on it that the host's scheduler does not see. */
export function affectsScheduling(mirror: Node): boolean {
  const { labels, taints, unschedulable } = editsOf(mirror);
  return (
    unschedulable || taints.length > 0 || Object.keys({ ...labels, ...statusEditsOf(mirror).resources }).length > 0
  );
}

/** Whether removing it would lose something that was set in the tenant. */
export const isEdited = (mirror: Node): boolean =>
  affectsScheduling(mirror) ||
  Object.keys(mirror.metadata.annotations ?? {}).some((key) => !key.startsWith(`${DOMAIN}/`));
