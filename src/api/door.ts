import { gunzipSync, gzipSync } from 'node:zlib';
import type { Secret } from '../kube/resources.js';
import { secretText } from '../kube/secret-data.js';
import { DOMAIN } from './labels.js';

// A door is a port of the gateway that stands in for one sleeping tenant's API server. The manager opens it with a
// Secret in the hand-over namespace. That is named after the port, so no two tenants can have the same.

/** On a door's Secret: the tenant's ID. */
export const DOOR_LABEL = `${DOMAIN}/door-of`;
/** Below the ports that a kernel picks for outgoing connections. */
export const DOOR_PORTS = { first: 20_000, count: 10_000 } as const;

export const NODES_PATH = '/api/v1/nodes';
/** What Cluster API core reads of a tenant when it connects. */
export const RECORDED_PATHS = ['/api', '/apis', '/api/v1', NODES_PATH] as const;

const RECORDING_KEY = 'recording.json.gz';

export const doorName = (port: number): string => `door-${port}`;
export const portOf = ({ metadata }: Secret): number => Number(metadata.name.replace('door-', ''));

/** The ConfigMap by which the gateway says that somebody is waiting. It cannot be taken for an earlier door's. */
export const knockName = ({ metadata }: Secret): string => `knock-${metadata.uid}`;
/** The ConfigMap in which the gateway says when a tenant that is awake was last used. */
export const lastUseName = (id: string): string => `${id}-last-use`;

/** The API server's own certificate, and the CAs of its clients. */
export const DOOR_TLS_KEYS = ['tls.crt', 'tls.key', 'ca.crt'] as const;

export function doorTls(secret: Secret): { cert: string; key: string; ca: string } {
  const [cert = '', key = '', ca = ''] = DOOR_TLS_KEYS.map((name) => secretText(secret, name));
  return { cert, key, ca };
}

/** @param answers The API server's, by path. */
export function recordingData(answers: Readonly<Record<string, string>>): Record<string, string> {
  return { [RECORDING_KEY]: gzipSync(JSON.stringify(answers)).toString('base64') };
}

export function recordedAnswer({ data }: Secret, path: string): string | undefined {
  const recording = data?.[RECORDING_KEY];
  if (!recording || !RECORDED_PATHS.some((recorded) => recorded === path)) return undefined;
  return (JSON.parse(gunzipSync(Buffer.from(recording, 'base64')).toString()) as Record<string, string>)[path];
}
