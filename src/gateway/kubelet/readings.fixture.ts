import type { Pod } from '../../kube/resources.js';
import { hostPod, NOW } from '../../syncer/syncer.fixture.js';
import { cpuCounters } from './node-usage.js';
import { hostPodOf, type PlacedPod, placedPod } from './placed-pods.js';
import type { NodeReadings } from './series.js';

/** The pod on a host node. Its UID there is `host-` and its name. */
export function placed(pod: Pod, nodeName = 'host-a'): PlacedPod {
  const { metadata, spec = { containers: [] } } = hostPod(pod);
  const host = hostPodOf({ metadata: { ...metadata, uid: `host-${pod.metadata.name}` }, spec: { ...spec, nodeName } });
  if (!host) throw new Error('the host pod has no origin');
  return placedPod(pod, host);
}

export function readings(
  pods: PlacedPod[],
  lines: Record<string, string[]>,
  given: Partial<NodeReadings> = {},
): NodeReadings {
  return {
    node: { metadata: { name: 'worker' }, status: { capacity: { cpu: '2', memory: '1Ki' } } },
    pods,
    hostNodes: Object.entries(lines).map(([name, own]) => ({ name, lines: () => own })),
    isPartial: false,
    countCpu: cpuCounters()('worker'),
    now: NOW,
    ...given,
  };
}
