import { MANAGER_USER } from '../../api/names.js';
import { secretText } from '../../kube/objects.js';
import type { Secret } from '../../kube/resources.js';
import * as protocol from '../../protocol/activator.js';
import { parsePath } from '../http.js';
import { ANONYMOUS } from './credentials.js';
import { type ApiRequest, isClusterApi, isPodPath, requesterOf } from './use.js';

/** What becomes of a request while the tenant is asleep. */
export type RequestDecision =
  | { readonly action: 'wake'; readonly requester: protocol.Requester }
  | { readonly action: 'answer'; readonly body: string; readonly type?: string }
  /** A watch that has nothing to say until the wake. */
  | { readonly action: 'watch' }
  | { readonly action: 'refuse'; readonly code: 400 | 403 | 404 | 503; readonly message: string };

const HEALTH_PATHS = ['/healthz', '/livez', '/readyz'];

/** A load balancer that found it unhealthy would send it no request to wake it. Nor must a port scan wake it. */
function forAnonymous({ isRead, path: text }: ApiRequest, secret: Secret): RequestDecision {
  const path = parsePath(text).path.replace(/^\/version\/$/, protocol.VERSION_PATH);
  if (isRead && HEALTH_PATHS.includes(path)) return { action: 'answer', body: 'ok', type: 'text/plain' };
  const isVersion = isRead && path === protocol.VERSION_PATH;
  const version = isVersion && protocol.recordedAnswer(secret, path);
  if (version) return { action: 'answer', body: version };
  if (isVersion || secretText(secret, protocol.DENIES_ANONYMOUS_KEY) !== 'true')
    return { action: 'wake', requester: 'anonymous' };
  return { action: 'refuse', code: 403, message: `forbidden: User "${ANONYMOUS}" cannot use path "${path}"` };
}

/** Cluster API applies add-ons only while it is connected, so it gets the answers recorded before the sleep. */
function forClusterApi(call: ApiRequest, secret: Secret): RequestDecision {
  const { path, query } = parsePath(call.path);
  if (query.has('sendInitialEvents'))
    return {
      action: 'refuse',
      code: 400,
      message: 'this cluster is asleep and cannot stream a list: send a plain list request',
    };
  if (query.has('watch')) return { action: 'watch' };
  const body = path === '/' ? '{"paths":[]}' : protocol.recordedAnswer(secret, path);
  if (body) return { action: 'answer', body };
  const message = "this cluster is asleep, and Cluster API's background requests do not wake it";
  return { action: 'refuse', code: isPodPath(path) ? 404 : 503, message };
}

export function decideRequest(call: ApiRequest, secret: Secret): RequestDecision {
  // Under its own name, the manager calls a sleeping tenant only with work to do, such as removing a Node.
  const requester = call.user === MANAGER_USER ? 'user' : requesterOf(call);
  if (requester === 'user' || (requester && secretText(secret, protocol.SERVES_WORKLOADS_KEY) === 'true'))
    return { action: 'wake', requester };
  if (call.user === ANONYMOUS) return forAnonymous(call, secret);
  if (isClusterApi(call)) return forClusterApi(call, secret);
  return {
    action: 'refuse',
    code: 503,
    message: "this cluster is asleep: a request with a user's credentials wakes it",
  };
}
