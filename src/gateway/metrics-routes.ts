import { METRICS_GROUP } from '../api/names.js';

export const METRICS_VERSION = `${METRICS_GROUP}/v1beta1`;

export interface MetricsRequest {
  /** Left out for discovery. */
  readonly resource?: 'pods' | 'nodes';
  readonly namespace?: string;
  readonly name?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

const ROOT = `/apis/${METRICS_VERSION}`;
const NAME = '[a-z0-9][-a-z0-9.]{0,252}';
const PATH = new RegExp(`^(?:/namespaces/(${NAME})(?=/pods))?/(pods|nodes)(?:/(${NAME}))?$`);

export function parseMetricsRequest(target: string): MetricsRequest | undefined {
  const split = target.includes('?') ? target.indexOf('?') : target.length;
  const path = target.slice(0, split);
  if (path === ROOT) return {};
  const [, namespace, resource, name] = (path.startsWith(ROOT) && PATH.exec(path.slice(ROOT.length))) || [];
  if ((resource !== 'pods' && resource !== 'nodes') || (resource === 'pods' && name && !namespace)) return undefined;
  const query = new URLSearchParams(target.slice(split + 1));
  return {
    resource,
    namespace,
    name,
    labelSelector: query.get('labelSelector') ?? undefined,
    fieldSelector: query.get('fieldSelector') ?? undefined,
  };
}
