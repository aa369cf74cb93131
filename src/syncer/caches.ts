import type { Logger } from 'pino';
import { TENANT_LABEL } from '../api/labels.js';
import type { Client } from '../kube/client.js';
import { Informer } from '../kube/informer.js';
import { type KubeObject, keyOf, type ObjectName } from '../kube/objects.js';
import { fieldSelector, labelSelector } from '../kube/paths.js';
import * as core from '../kube/resources.js';
import { WEBHOOK_CONFIGURATIONS, WEBHOOK_NAME } from './addons/webhook.js';
import { type Home, originOf, originUid } from './naming.js';
import { hasStarted, isFinished } from './pods/phase.js';
import { referencesOf } from './pods/references.js';

export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';

/** The host's cluster-wide objects, cached once for all tenants. */
export type SharedCaches = Readonly<{
  nodes: Informer<core.Node>;
  classes: Informer<core.StorageClass>;
  volumes: Informer<core.PersistentVolume>;
}>;

export type HostCaches = Readonly<{
  pods: Informer<core.Pod>;
  services: Informer<core.Service>;
  slices: Informer<core.EndpointSlice>;
  configMaps: Informer<core.ConfigMap>;
  secrets: Informer<core.Secret>;
  claims: Informer<core.Claim>;
  events: Informer<core.Event>;
}>;

export type TenantCaches = Omit<HostCaches, 'events'> &
  SharedCaches &
  Readonly<{ namespaces: Informer<core.Namespace>; webhooks: Informer<KubeObject> }>;

export const namesOf = (objects: readonly KubeObject[]): ObjectName[] => objects.map(({ metadata }) => metadata);

const some = (value: string | undefined): string[] => (value ? [value] : []);
const node = (pod: core.Pod): string[] => some(pod.spec?.nodeName);
const namespace = ({ metadata }: KubeObject): string[] => some(metadata.namespace);

export function createSharedCaches(host: Client, log: Logger): SharedCaches {
  // These tell of other tenants, and are most of a Node.
  const trim = (whole: core.Node): core.Node => ({
    ...whole,
    status: { ...whole.status, images: undefined, volumesAttached: undefined, volumesInUse: undefined },
  });
  return {
    nodes: new Informer(host, core.NODES, { log, trim }),
    classes: new Informer(host, core.STORAGE_CLASSES, { log }),
    volumes: new Informer(host, core.PERSISTENT_VOLUMES, { log }),
  };
}

export function createHostCaches(host: Client, home: Home, log: Logger): HostCaches {
  const ours = { log, namespace: home.namespace, labelSelector: labelSelector({ [TENANT_LABEL]: home.id }) };
  const origin = (object: KubeObject): string[] => originOf(object).map(keyOf);
  const address = (pod: core.Pod): string[] => (isFinished(pod) ? [] : (pod.status?.podIPs ?? []).map(({ ip }) => ip));
  return {
    pods: new Informer(host, core.PODS, { ...ours, indexes: { node, address } }),
    services: new Informer(host, core.SERVICES, ours),
    slices: new Informer(host, core.ENDPOINT_SLICES, ours),
    configMaps: new Informer(host, core.CONFIG_MAPS, ours),
    secrets: new Informer(host, core.SECRETS, { ...ours, indexes: { origin } }),
    claims: new Informer(host, core.CLAIMS, {
      ...ours,
      indexes: { origin, uid: (claim) => some(originUid(claim)), volume: (claim) => some(claim.spec?.volumeName) },
    }),
    events: new Informer(host, core.EVENTS, { log, namespace: home.namespace }),
  };
}

export function createTenantCaches(api: Client, log: Logger): TenantCaches {
  const uses =
    (kind: 'configMaps' | 'secrets' | 'claims') =>
    (pod: core.Pod): string[] =>
      isFinished(pod) ? [] : referencesOf(pod)[kind].map((name) => keyOf({ namespace: pod.metadata.namespace, name }));
  const service = ({ metadata }: core.EndpointSlice): string[] =>
    some(metadata.labels?.[SERVICE_NAME_LABEL]).map((name) => keyOf({ namespace: metadata.namespace, name }));
  const address = (slice: core.EndpointSlice): string[] =>
    (slice.endpoints ?? []).flatMap(({ addresses }) => addresses);
  const reserved = ({ spec: { claimRef } = {} }: core.PersistentVolume): string[] =>
    claimRef?.name && !claimRef.uid ? [keyOf({ namespace: claimRef.namespace, name: claimRef.name })] : [];
  return {
    pods: new Informer(api, core.PODS, {
      log,
      indexes: {
        node,
        state: (pod) => (hasStarted(pod) || isFinished(pod) ? [] : ['pending']),
        configMaps: uses('configMaps'),
        secrets: uses('secrets'),
        claims: uses('claims'),
      },
    }),
    services: new Informer(api, core.SERVICES, { log, indexes: { namespace } }),
    // Those of a Service with a selector are not needed: the host makes its own, from the same pods.
    slices: new Informer(api, core.ENDPOINT_SLICES, {
      log,
      labelSelector: 'endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io',
      indexes: { service, address },
    }),
    configMaps: new Informer(api, core.CONFIG_MAPS, { log }),
    // Helm's records are large, and no pod mounts one.
    secrets: new Informer(api, core.SECRETS, { log, fieldSelector: 'type!=helm.sh/release.v1' }),
    claims: new Informer(api, core.CLAIMS, { log, indexes: { volume: (claim) => some(claim.spec?.volumeName) } }),
    nodes: new Informer(api, core.NODES, {
      log,
      indexes: { state: ({ spec }) => (spec?.unschedulable ? ['cordoned'] : []) },
    }),
    classes: new Informer(api, core.STORAGE_CLASSES, { log }),
    volumes: new Informer(api, core.PERSISTENT_VOLUMES, { log, indexes: { reserved } }),
    namespaces: new Informer(api, core.NAMESPACES, { log }),
    webhooks: new Informer(api, WEBHOOK_CONFIGURATIONS, {
      log,
      fieldSelector: fieldSelector({ 'metadata.name': WEBHOOK_NAME }),
    }),
  };
}
