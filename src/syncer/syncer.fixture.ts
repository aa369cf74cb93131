import type { TenantSettings } from '../protocol/handover.js';
import { DEFAULT_LIMITS } from '../api/host-access.js';
import type { Pod, PodSpec } from '../kube/resources.js';
import { hostName, type HostScope } from './naming.js';
import { type PodInputs, translatePod } from './kinds/pods/translate.js';

export const HOST_SCOPE: HostScope = { id: 'capn-demo', namespace: 'workloads' };
export const NOW = new Date('2030-01-01T12:00:00Z');
export const SEEDED = { seed: 1, numRuns: 100 };

/** The host's name for an object of the namespace `shop`. */
export const there = (name: string): string => hostName({ namespace: 'shop', name });

/** As it would be sent: without what is undefined. */
export const wire = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

/** Makes any write to the value throw. */
export function frozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

export function settings(given: Partial<TenantSettings> = {}): TenantSettings {
  return {
    format: 1,
    cluster: 'team/demo',
    server: 'https://demo-apiserver.team.svc:443',
    apiAddress: '10.96.0.9',
    gatewayHost: 'capn-demo.capn-system-tenants.svc',
    workloadNamespace: HOST_SCOPE.namespace,
    dnsDomain: 'tenant.test',
    dnsImage: 'coredns',
    nodeMode: 'Used',
    machines: {},
    mirrorClasses: true,
    allowedEndpointRanges: [],
    allowedExternalRanges: [],
    allowedAnnotations: [],
    workloadNamespaceUid: 'uid-workloads',
    pods: {
      allowPrivileged: false,
      allowedRuntimeClasses: [],
      allowedTaints: [],
      priorityClasses: {},
      serviceAccounts: [],
    },
    network: { isolated: true, allowedEgressRanges: [], allowedEgressNamespaces: [], allowedIngressRanges: [] },
    policiesIgnored: false,
    ingress: { allowedHostnames: [], allowedGateways: [] },
    customKinds: [],
    importedServices: [],
    importedCopies: [],
    metrics: true,
    limits: DEFAULT_LIMITS,
    ...given,
  };
}

/** The tenant's pod `shop/web`. It is frozen, so every test also shows that its input is left alone. */
export function pod(spec: Partial<PodSpec> = {}, metadata: Partial<Pod['metadata']> = {}, status?: Pod['status']): Pod {
  return frozen({
    metadata: { namespace: 'shop', name: 'web', uid: 'uid-1', ...metadata },
    spec: { containers: [{ name: 'app', image: 'app:1' }], ...spec },
    status,
  });
}

export function podInputs(given: Partial<PodInputs> = {}): PodInputs {
  return frozen({
    hostScope: HOST_SCOPE,
    namespaceUid: 'uid-workloads',
    rights: settings(),
    policyLabels: {},
    dnsDomain: 'tenant.test',
    dnsServer: '10.96.0.53',
    providerImage: 'capn:1',
    hostClaim: there,
    target: { on: 'host' },
    allowedNodes: undefined,
    editedNodes: [],
    hasBoundClaim: false,
    namespaces: () => [],
    ...given,
  });
}

export const hostPod = (tenantPod: Pod, given?: Partial<PodInputs>): Pod =>
  wire(translatePod(tenantPod, podInputs(given)));
