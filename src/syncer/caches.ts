import type { Logger } from 'pino';
import type { CustomKind } from '../api/handover.js';
import { IMPORT_TARGET_ANNOTATION, SERVICE_NAME_LABEL, TENANT_LABEL } from '../api/labels.js';
import { WEBHOOK_CONFIGURATIONS, WEBHOOK_NAME, type WebhookConfiguration } from '../api/service-webhook.js';
import type { CacheBudget } from '../kube/cache-budget.js';
import type { Client } from '../kube/client.js';
import { Informer, type InformerOptions } from '../kube/informer.js';
import { keyOf, type KubeObject } from '../kube/objects.js';
import { fieldSelector } from '../kube/paths.js';
import { hasStarted, isFinished } from '../kube/pods.js';
import * as core from '../kube/resources.js';
import { USE_INDEXES } from './copies/uses.js';
import type { Budgets } from './limits.js';
import { type Home, listedIn, originOf, originUid } from './naming.js';
import { referencesOf } from './pods/references.js';
import { holdsTokens } from './pods/token-secret.js';

/** The host's cluster-wide objects, cached once for all tenants. */
export type SharedCaches = Readonly<{
  nodes: Informer<core.Node>;
  classes: Informer<core.StorageClass>;
  ingressClasses: Informer<core.IngressClass>;
  runtimeClasses: Informer<core.RuntimeClass>;
  volumes: Informer<core.PersistentVolume>;
}>;

export type HostCaches = Readonly<{
  pods: Informer<core.Pod>;
  services: Informer<core.Service>;
  slices: Informer<core.EndpointSlice>;
  configMaps: Informer<core.ConfigMap>;
  secrets: Informer<core.Secret>;
  claims: Informer<core.Claim>;
  ingresses: Informer<core.Ingress>;
  policies: Informer<core.NetworkPolicy>;
  budgets: Informer<core.DisruptionBudget>;
}>;

export type TenantCaches = HostCaches &
  SharedCaches &
  Readonly<{ namespaces: Informer<core.Namespace>; webhooks: Informer<WebhookConfiguration> }>;

/** Both sides of a kind that a definition adds. */
export type CustomCaches = Readonly<{
  kind: CustomKind;
  inTenant: Informer<KubeObject & { status?: unknown }>;
  onHost: Informer<KubeObject & { status?: unknown }>;
}>;

const some = (value: string | undefined): string[] => (value ? [value] : []);
const node = (pod: core.Pod): string[] => some(pod.spec?.nodeName);
const namespace = ({ metadata }: KubeObject): string[] => some(metadata.namespace);
const tenant = ({ metadata }: KubeObject): string[] => some(metadata.labels?.[TENANT_LABEL]);

export function createSharedCaches(host: Client, log: Logger): SharedCaches {
  // These tell of other tenants, and are most of a Node.
  const trim = (whole: core.Node): core.Node => ({
    ...whole,
    status: { ...whole.status, images: undefined, volumesAttached: undefined, volumesInUse: undefined },
  });
  return {
    nodes: new Informer(host, core.NODES, { log, trim }),
    classes: new Informer(host, core.STORAGE_CLASSES, { log }),
    ingressClasses: new Informer(host, core.INGRESS_CLASSES, { log }),
    runtimeClasses: new Informer(host, core.RUNTIME_CLASSES, { log }),
    volumes: new Informer(host, core.PERSISTENT_VOLUMES, { log, indexes: { tenant } }),
  };
}

function oursIn(home: Home, log: Logger, budget: CacheBudget): Omit<InformerOptions<KubeObject>, 'indexes' | 'trim'> {
  return { log, budget, ...listedIn(home) };
}

export function createHostCaches(host: Client, home: Home, log: Logger, budget: CacheBudget): HostCaches {
  const ours = oursIn(home, log, budget);
  const imported = ({ metadata }: KubeObject): string[] => some(metadata.annotations?.[IMPORT_TARGET_ANNOTATION]);
  const origin = (object: KubeObject): string[] => originOf(object).map(keyOf);
  // They are only ever written.
  const withoutTokens = (secret: core.Secret): core.Secret =>
    holdsTokens(secret) ? { metadata: secret.metadata } : secret;
  const address = (pod: core.Pod): string[] => (isFinished(pod) ? [] : (pod.status?.podIPs ?? []).map(({ ip }) => ip));
  const configMaps = (pod: core.Pod): string[] => referencesOf(pod).configMaps;
  const secrets = (pod: core.Pod): string[] => referencesOf(pod).secrets;
  return {
    pods: new Informer(host, core.PODS, { ...ours, indexes: { node, address, configMaps, secrets } }),
    services: new Informer(host, core.SERVICES, ours),
    slices: new Informer(host, core.ENDPOINT_SLICES, ours),
    configMaps: new Informer(host, core.CONFIG_MAPS, { ...ours, indexes: { import: imported } }),
    secrets: new Informer(host, core.SECRETS, { ...ours, trim: withoutTokens, indexes: { origin, import: imported } }),
    claims: new Informer(host, core.CLAIMS, {
      ...ours,
      indexes: { origin, uid: (claim) => some(originUid(claim)), volume: (claim) => some(claim.spec?.volumeName) },
    }),
    ingresses: new Informer(host, core.INGRESSES, { ...ours, indexes: USE_INDEXES }),
    policies: new Informer(host, core.NETWORK_POLICIES, { ...ours, indexes: { origin } }),
    budgets: new Informer(host, core.DISRUPTION_BUDGETS, ours),
  };
}

export function createTenantCaches(api: Client, log: Logger, budget: CacheBudget): TenantCaches {
  const uses =
    (kind: 'configMaps' | 'secrets' | 'claims') =>
    (pod: core.Pod): string[] =>
      isFinished(pod) ? [] : referencesOf(pod)[kind].map((name) => keyOf({ namespace: pod.metadata.namespace, name }));
  const service = ({ metadata }: core.EndpointSlice): string[] =>
    some(metadata.labels?.[SERVICE_NAME_LABEL]).map((name) => keyOf({ namespace: metadata.namespace, name }));
  const address = (slice: core.EndpointSlice): string[] =>
    (slice.endpoints ?? []).flatMap(({ addresses }) => addresses);
  return {
    pods: new Informer(api, core.PODS, {
      log,
      budget,
      indexes: {
        node,
        namespace,
        state: (pod) => (hasStarted(pod) || isFinished(pod) ? [] : ['pending']),
        configMaps: uses('configMaps'),
        secrets: uses('secrets'),
        claims: uses('claims'),
      },
    }),
    services: new Informer(api, core.SERVICES, { log, budget, indexes: { namespace } }),
    // Those of a Service with a selector are not needed: the host makes its own, from the same pods.
    slices: new Informer(api, core.ENDPOINT_SLICES, {
      log,
      budget,
      labelSelector: 'endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io',
      indexes: { service, address },
    }),
    configMaps: new Informer(api, core.CONFIG_MAPS, { log, budget }),
    // Helm's records are large, and no pod mounts one.
    secrets: new Informer(api, core.SECRETS, { log, budget, fieldSelector: 'type!=helm.sh/release.v1' }),
    claims: new Informer(api, core.CLAIMS, {
      log,
      budget,
      indexes: { volume: (claim) => some(claim.spec?.volumeName) },
    }),
    nodes: new Informer(api, core.NODES, {
      log,
      budget,
      indexes: { state: ({ spec }) => (spec?.unschedulable ? ['cordoned'] : []) },
    }),
    classes: new Informer(api, core.STORAGE_CLASSES, { log, budget }),
    volumes: new Informer(api, core.PERSISTENT_VOLUMES, { log, budget }),
    ingresses: new Informer(api, core.INGRESSES, { log, budget }),
    ingressClasses: new Informer(api, core.INGRESS_CLASSES, { log, budget }),
    runtimeClasses: new Informer(api, core.RUNTIME_CLASSES, { log, budget }),
    policies: new Informer(api, core.NETWORK_POLICIES, { log, budget, indexes: { namespace } }),
    budgets: new Informer(api, core.DISRUPTION_BUDGETS, { log, budget }),
    namespaces: new Informer(api, core.NAMESPACES, { log, budget }),
    webhooks: new Informer(api, WEBHOOK_CONFIGURATIONS, {
      log,
      budget,
      fieldSelector: fieldSelector({ 'metadata.name': WEBHOOK_NAME }),
    }),
  };
}

export function createCustomCaches(
  kind: CustomKind,
  { api, hostApi }: { api: Client; hostApi: Client },
  home: Home,
  log: Logger,
  budgets: Budgets,
): CustomCaches {
  return {
    kind,
    inTenant: new Informer(api, kind, { log, budget: budgets.tenant }),
    onHost: new Informer(hostApi, kind, { ...oursIn(home, log, budgets.host), indexes: USE_INDEXES }),
  };
}
