import type { NestedClusterSpec } from '../../api/nested-cluster.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';

// What a copy takes of its source's settings. A field that is not listed here does not compile, and is not copied.

/** `unquarantined` is copied only with --no-quarantine. */
export type Fate = 'copied' | 'unquarantined' | 'never';
export interface Fates {
  readonly [field: string]: Fate | Fates;
}
type FatesOf<Spec> = { readonly [Field in keyof Required<Spec>]: Fate | FatesOf<NonNullable<Spec[Field]>> };

export const CLUSTER_FIELDS = {
  controlPlaneEndpoint: 'never',
  workloadNamespace: 'never',
  nodes: { mode: 'copied', selector: 'copied' },
  storage: { mirrorClasses: 'copied', allowedClasses: 'copied', allowedSnapshotClasses: 'copied', classes: 'copied' },
  services: { allowedEndpointRanges: 'unquarantined', allowedExternalRanges: 'never', publish: 'unquarantined' },
  dns: { image: 'copied' },
  pods: {
    // No NetworkPolicy holds a pod on its node's network.
    allowPrivileged: 'unquarantined',
    allowedRuntimeClasses: 'copied',
    allowedTaints: 'copied',
    priorityClasses: 'copied',
    serviceAccounts: 'unquarantined',
  },
  network: {
    isolated: 'unquarantined',
    allowInternet: 'unquarantined',
    allowedEgressRanges: 'unquarantined',
    allowedEgressNamespaces: 'unquarantined',
    allowedIngressRanges: 'unquarantined',
  },
  ingress: { allowedHostnames: 'never', allowedClasses: 'copied', allowedGateways: 'never' },
  // Any product's annotation may claim an address or a DNS name.
  allowedAnnotations: 'never',
  imports: 'unquarantined',
  customResources: 'unquarantined',
  metrics: { enabled: 'copied' },
  quota: { hard: 'copied', defaultRequests: 'copied', defaultLimits: 'copied' },
  lifetime: 'never',
  syncLimits: { objects: 'copied', bytes: 'copied', requestsPerSecond: 'copied' },
} as const satisfies FatesOf<NestedClusterSpec>;

const COMPONENT = {
  image: 'copied',
  resources: 'copied',
  gcPercent: 'copied',
  placement: 'copied',
  // `withOwnIdentity` goes through these two.
  extraArgs: 'copied',
  extraVolumes: 'copied',
} as const;

export const CONTROL_PLANE_FIELDS = {
  version: 'copied',
  replicas: 'copied',
  rollout: 'never',
  restoreFrom: 'never',
  prepareMove: 'never',
  // The copy is often a test, and may be in a namespace that lacks the storage's Secrets.
  backups: 'never',
  imageRegistry: 'copied',
  imagePullSecrets: 'copied',
  placement: 'copied',
  runAs: { hostAssigned: 'copied', user: 'copied', group: 'copied', fsGroup: 'copied' },
  // A label can give a cloud identity, or put the pods behind a Service of the source.
  podMetadata: { labels: 'unquarantined', annotations: 'never' },
  apiServer: {
    ...COMPONENT,
    certSANs: 'never',
    oidc: 'copied',
    audit: 'copied',
    tokenIssuer: 'never',
    encryption: { enabled: 'copied', rotateAfter: 'never' },
  },
  controllerManager: COMPONENT,
  scheduler: COMPONENT,
  etcd: {
    ...COMPONENT,
    members: 'copied',
    quota: 'copied',
    storage: {
      type: 'copied',
      className: 'copied',
      size: 'copied',
      deletionPolicy: 'never',
      adoptExistingClaim: 'never',
    },
  },
  exposure: 'never',
  sleep: {
    afterIdleSeconds: 'copied',
    stopWorkloads: 'copied',
    webTraffic: { wakes: 'copied', countsAsUse: 'copied' },
    after: 'never',
    wakeAfter: 'never',
  },
  certificates: { lifetimeSeconds: 'copied', rotation: 'never' },
} as const satisfies FatesOf<NestedControlPlaneSpec>;

export interface Copied<Spec> {
  readonly spec: Spec;
  /** The paths, below `spec`, of what the source has set and the copy lacks. */
  readonly leftOut: readonly string[];
}

const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.values(value ?? {}).every(isEmpty);

export function copyFields<Spec extends object>(source: Spec, fates: Fates, quarantine: boolean): Copied<Spec> {
  const spec: Record<string, unknown> = {};
  const leftOut: string[] = [];
  for (const [field, value] of Object.entries(source)) {
    // A provider that is newer than this command has fields of which it knows nothing.
    const fate = fates[field] ?? 'never';
    if (typeof fate === 'object') {
      const inner = copyFields(value as object, fate, quarantine);
      if (Object.keys(inner.spec).length > 0) spec[field] = inner.spec;
      leftOut.push(...inner.leftOut.map((path) => `${field}.${path}`));
    } else if (fate === 'copied' || (fate === 'unquarantined' && !quarantine)) spec[field] = value;
    else if (!isEmpty(value)) leftOut.push(field);
  }
  return { spec: spec as Spec, leftOut };
}
