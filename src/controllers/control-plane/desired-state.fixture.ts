import type { Cluster } from '../../api/cluster-api.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import type { Pod } from '../../kube/resources.js';
import { type DesiredState, desiredStateOf } from './desired-state.js';

export const NOW = new Date('2030-01-01T12:00:00Z');

export const secondsAgo = (seconds: number): string => new Date(NOW.getTime() - seconds * 1000).toISOString();

/** Of Cluster `team/demo`. */
export function desiredState(spec: Partial<NestedControlPlaneSpec> = {}, cluster: Cluster['spec'] = {}): DesiredState {
  const metadata = { namespace: 'team', name: 'demo', uid: 'uid' };
  const controlPlane = { metadata, spec: { version: 'v1.34.3', ...spec } };
  return desiredStateOf(controlPlane, { metadata, spec: cluster }, undefined, {
    hostDnsDomain: 'host.test',
    providerNamespace: 'capn-system',
  });
}

export function readyPod(annotations: Record<string, string> = {}): Pod {
  return { metadata: { name: 'ready', annotations }, status: { conditions: [{ type: 'Ready', status: 'True' }] } };
}
