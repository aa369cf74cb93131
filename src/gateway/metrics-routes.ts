import { METRICS_GROUP } from '../api/names.js';
import { parsePath } from './http.js';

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

export function parseMetricsRequest(url: string): MetricsRequest | undefined {
  const { path, query } = parsePath(url);
  if (path === ROOT) return {};
  const [, namespace, resource, name] = (path.startsWith(ROOT) && PATH.exec(path.slice(ROOT.length))) || [];
  if ((resource !== 'pods' && resource !== 'nodes') || (resource === 'pods' && name && !namespace)) return undefined;
  return {
    resource,
    namespace,
    name,
    labelSelector: query.get('labelSelector') ?? undefined,
    fieldSelector: query.get('fieldSelector') ?? undefined,
  };
}
