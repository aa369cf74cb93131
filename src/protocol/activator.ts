import { gunzipSync, gzipSync } from 'node:zlib';
import { secretText } from '../kube/objects.js';
import type { Secret } from '../kube/resources.js';
import { DOMAIN } from '../api/labels.js';

// An activator is a port of the gateway that stands in for one sleeping tenant's API server. The manager opens it with
// a Secret in the hand-over namespace. That is named after the port, so no two tenants can have the same.
// The names of these objects and of their label are stored on hosts, and must not change.

/** How late a workload may be before it counts as stuck, and stops keeping a tenant awake. */
export const OVERDUE_MILLISECONDS = 60_000;
/** How long a tenant sleeps before a workload that is stuck, as behind a quota, gets another try. */
export const STUCK_RETRY_MILLISECONDS = 300_000;

/** On an activator's Secret: the tenant's ID. */
export const ACTIVATOR_LABEL = `${DOMAIN}/door-of`;
/** Below the ports that a kernel picks for outgoing connections. */
export const ACTIVATOR_PORTS = { first: 20_000, count: 10_000 } as const;

export const NODES_PATH = '/api/v1/nodes';
/** What Cluster API reads of a tenant when it connects. */
export const RECORDED_PATHS = ['/api', '/apis', '/api/v1', NODES_PATH] as const;

export const VERSION_PATH = '/version';

const RECORDING_KEY = 'recording.json.gz';
/** The address of the API server's Service, as a URL. */
export const SERVER_KEY = 'server';
/** The stem of the certificate with which an activator shows the API server who a request is from. */
export const FRONT_PROXY_STEM = 'front-proxy-client';
/** `true` if a call by one of the tenant's pods wakes it. */
export const SERVES_WORKLOADS_KEY = 'serves-workloads';
/** `true` if the tenant's RBAC gives a request with no credentials only what Kubernetes' default does. */
export const DENIES_ANONYMOUS_KEY = 'denies-anonymous';
/** The UIDs of the pods that the tenant takes to be running, one a line. */
export const RUNNING_PODS_KEY = 'running-pods';
/** For the manager, as JSON: the tenant's Services that served its webhooks and aggregated APIs. */
export const BACKENDS_KEY = 'backends';
/** For the manager: set once web activators stand in for the tenant's Services, so that its pods can be stopped. */
export const HOLDS_WEB_KEY = 'holds-web';

export const activatorName = (port: number): string => `door-${port}`;
export const portOf = ({ metadata }: Secret): number => Number(metadata.name.replace('door-', ''));

/** Who needs a tenant's API. For a user it stays awake, and for the others it soon sleeps again. */
export type Requester = 'user' | 'workload' | 'anonymous' | 'web';

const suffixOf = (requester: Requester): string => (requester === 'user' ? '' : `-${requester}`);

/** The ConfigMap by which the gateway asks for a wake. The UID keeps it apart from an earlier activator's. */
export const wakeRequestName = ({ metadata }: Secret, requester: Requester = 'user'): string =>
  `knock-${metadata.uid}${suffixOf(requester)}`;
/** The ConfigMap in which the gateway says when a tenant that is awake was last used. */
export const lastUseName = (id: string, requester: Requester = 'user'): string =>
  `${id}-last-use${suffixOf(requester)}`;

/** The API server's own certificate, and the CAs of its clients. */
export const ACTIVATOR_TLS_KEYS = ['tls.crt', 'tls.key', 'ca.crt'] as const;

export function activatorTls(secret: Secret): { cert: string; key: string; ca: string } {
  const [cert = '', key = '', ca = ''] = ACTIVATOR_TLS_KEYS.map((name) => secretText(secret, name));
  return { cert, key, ca };
}

/** @param answers The API server's, by path. */
export function recordingData(answers: Readonly<Record<string, string>>): Record<string, string> {
  return { [RECORDING_KEY]: gzipSync(JSON.stringify(answers)).toString('base64') };
}

export function recordedAnswer({ data }: Secret, path: string): string | undefined {
  const recording = data?.[RECORDING_KEY];
  if (!recording || ![...RECORDED_PATHS, VERSION_PATH].includes(path)) return undefined;
  return (JSON.parse(gunzipSync(Buffer.from(recording, 'base64')).toString()) as Record<string, string>)[path];
}
