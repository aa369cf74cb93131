import { MACHINE_LABEL, REGION_LABEL, ZONE_LABEL } from '../../api/labels.js';
import type { NestedBootstrapConfig } from '../../api/nested-bootstrap-config.js';
import type { NestedMachine } from '../../api/nested-machine.js';
import { normalizeVersion } from '../../api/version.js';
import { timestamp } from '../../kube/clock.js';
import type { Node } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';

export interface NodeInputs {
  readonly name: string;
  readonly providerId: string;
  /** The Machine's, not the host's: Cluster API compares the two to tell whether an upgrade is over. */
  readonly version: string;
  readonly architecture: string;
  readonly zone?: string;
  readonly region?: string;
  readonly capacity: Record<string, string>;
  readonly bootstrap: NestedBootstrapConfig['spec'];
  readonly now: Date;
}

// Cluster API counts a Node as healthy only when it reports all four.
const CONDITIONS = [
  ['MemoryPressure', 'False', 'KubeletHasSufficientMemory'],
  ['DiskPressure', 'False', 'KubeletHasNoDiskPressure'],
  ['PIDPressure', 'False', 'KubeletHasSufficientPID'],
  ['Ready', 'True', 'KubeletReady'],
] as const;

/** Undefined unless all of the host nodes are in the same one. */
export function regionOf(hostNodes: readonly Node[]): string | undefined {
  const [region, ...others] = new Set(hostNodes.map(({ metadata }) => metadata.labels?.[REGION_LABEL]));
  return others.length === 0 ? region : undefined;
}

/** The architecture that a Machine's pods will find: that of the host nodes in its placement. */
export function architectureOf(machine: NestedMachine['spec'], hostNodes: readonly Node[]): string {
  const placed = hostNodes.filter(({ metadata }) =>
    matches({ matchLabels: machine?.placement?.nodeSelector }, metadata.labels),
  );
  return placed.flatMap(({ metadata }) => metadata.labels?.['kubernetes.io/arch'] ?? []).sort()[0] ?? 'amd64';
}

/** The Node as it registers itself. It lacks the user's labels, since a Node may not give itself most of them. */
export function buildNode(inputs: NodeInputs): Node {
  const { name, providerId, version, architecture, zone, region, capacity, bootstrap, now } = inputs;
  return {
    metadata: {
      name,
      labels: {
        'kubernetes.io/hostname': name,
        'kubernetes.io/os': 'linux',
        'kubernetes.io/arch': architecture,
        'beta.kubernetes.io/os': 'linux',
        'beta.kubernetes.io/arch': architecture,
        [MACHINE_LABEL]: 'true',
        ...(zone && { [ZONE_LABEL]: zone }),
        ...(region && { [REGION_LABEL]: region }),
      },
    },
    spec: { providerID: providerId, taints: bootstrap?.nodeTaints },
    status: {
      capacity,
      allocatable: capacity,
      addresses: [{ type: 'Hostname', address: name }],
      conditions: CONDITIONS.map(([type, status, reason]) => ({
        type,
        status,
        reason,
        message: 'This Node is a share of the host',
        lastHeartbeatTime: timestamp(now),
        lastTransitionTime: timestamp(now),
      })),
      nodeInfo: {
        kubeletVersion: normalizeVersion(version),
        operatingSystem: 'linux',
        architecture,
        osImage: 'NestedMachine',
        bootID: '',
        containerRuntimeVersion: '',
        kernelVersion: '',
        kubeProxyVersion: '',
        machineID: '',
        systemUUID: '',
      },
    },
  };
}
