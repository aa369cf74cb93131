import { parsePath } from '../http.js';

// Each path that describes a Node, with the subresources of `nodes` that a kubelet accepts for it.
const SUBRESOURCES = {
  '/metrics': ['metrics'],
  '/metrics/cadvisor': ['metrics'],
  '/metrics/probes': ['metrics'],
  '/metrics/resource': ['metrics'],
  '/stats/summary': ['stats'],
  '/pods': ['pods', 'proxy'],
  '/runningpods': ['pods', 'proxy'],
  '/healthz': ['healthz', 'proxy'],
  '/configz': ['configz', 'proxy'],
} as const;

export type NodePath = keyof typeof SUBRESOURCES;
export type SeriesPath = Extract<NodePath, `/metrics${string}`>;

export const NODE_PATHS = Object.keys(SUBRESOURCES) as NodePath[];

export interface NodeRequest {
  readonly path: NodePath;
  readonly onlyCpuAndMemory: boolean;
}

export function parseNodeRequest(method: string | undefined, url = ''): NodeRequest | undefined {
  const { path: asked, query } = parsePath(url);
  const path = NODE_PATHS.find((one) => asked === one || asked === `${one}/`);
  if (method !== 'GET' || !path) return undefined;
  return { path, onlyCpuAndMemory: path === '/stats/summary' && query.get('only_cpu_and_memory') === 'true' };
}

/** Any one of them is enough. */
export const subresourcesFor = ({ path }: NodeRequest): readonly string[] => SUBRESOURCES[path];

/** All Nodes have the same DNS name, but an API server that proxies a request sends its first path along. */
export function proxiedNode(forwardedUri: unknown): string | undefined {
  const pattern = /^\/api\/v1\/nodes\/(?:https?:)?([a-z0-9][-a-z0-9.]{0,252})(?::\d*)?\/proxy\//;
  return typeof forwardedUri === 'string' ? pattern.exec(forwardedUri)?.[1] : undefined;
}
