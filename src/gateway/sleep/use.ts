import { CLUSTER_API_USER, COMPONENT_USER_PREFIX, MANAGER_NAME, SYSTEM_USERS } from '../../api/names.js';
import { RECORDED_PATHS, type Requester } from '../../protocol/activator.js';
import { DNS_USER } from '../../syncer/kinds/pods/sleep.js';
import { parsePath } from '../http.js';

/** A request to a tenant's API, as an activator or an audit event shows it. */
export interface ApiRequest {
  readonly user: string;
  /** Its token is bound to one of the tenant's pods. */
  readonly isPod: boolean;
  readonly userAgent: string;
  readonly isRead: boolean;
  /** With its query. */
  readonly path: string;
}

/** `clusterctl get kubeconfig` gives users Cluster API's own certificate, so only the user agent differs. */
export const isClusterApi = ({ user, userAgent }: ApiRequest): boolean =>
  user === CLUSTER_API_USER && userAgent.includes(' cluster.x-k8s.io/');

/** On connecting, Cluster API looks for its own pod in the tenant. */
export const isPodPath = (path: string): boolean => /^\/api\/v1\/namespaces\/[^/]+\/pods\/[^/]+$/.test(path);

/** What Cluster API sends by itself to stay connected, and to keep the caches that it has. */
function isCacheMaintenance(text: string): boolean {
  const { path, query } = parsePath(text);
  if (['/', ...RECORDED_PATHS].includes(path) || isPodPath(path) || query.has('watch')) return true;
  // A drain lists a Node's pods. The first list of a kind is for an add-on that is about to be applied.
  if (query.has('fieldSelector')) return false;
  return (query.has('limit') || query.has('resourceVersion')) && query.get('resourceVersion') !== '0';
}

/** Whether somebody wants the tenant: such a call keeps it awake, and wakes it. */
export function isUse(call: ApiRequest): boolean {
  if (call.isPod || SYSTEM_USERS.includes(call.user) || call.user.startsWith(COMPONENT_USER_PREFIX)) return false;
  // The manager probes the API with Cluster API's certificate.
  if (call.user === CLUSTER_API_USER && call.userAgent === MANAGER_NAME) return false;
  // Each of its controllers has a ServiceAccount.
  if (call.userAgent.startsWith('kube-controller-manager/')) return false;
  return !(isClusterApi(call) && call.isRead && isCacheMaintenance(call.path));
}

/** Undefined for a call that needs no tenant to be awake. CoreDNS answers from what it has last seen. */
export function requesterOf(call: ApiRequest): Requester | undefined {
  if (call.isPod) return call.user === DNS_USER ? undefined : 'workload';
  return isUse(call) ? 'user' : undefined;
}
