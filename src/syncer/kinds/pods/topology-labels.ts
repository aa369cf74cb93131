import type { V1ObjectFieldSelector } from '@kubernetes/client-node';
import { REGION_LABEL, TENANT_LABEL, ZONE_LABEL } from '../../../api/labels.js';
import { sameJson } from '../../../kube/digest.js';
import { CONFIG_MAPS, type Container, type Pod, type Volume } from '../../../kube/resources.js';
import { createOnHost } from '../../engine.js';
import { hostKey, hostName } from '../../naming.js';
import { refuseIfRejected } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { referencesOf } from './references.js';

// From Kubernetes 1.35, binding a pod gives it its Node's zone and region labels. Where the host places a pod, we bind
// it only after its host pod could have started. So a pod that reads these labels gets them from a ConfigMap, which
// the host's kubelet waits for and which we write after the binding.

const LABELS = { zone: ZONE_LABEL, region: REGION_LABEL } as const;

/** By the ConfigMap's key: the host pod's annotation that the translation points such a read at. */
const ANNOTATIONS = Object.entries(LABELS).map(
  ([key, label]) => [key, hostKey(`metadata.labels['${label}']`)] as const,
);

const keyFor = (field: V1ObjectFieldSelector | undefined): string | undefined =>
  ANNOTATIONS.find(([, annotation]) => field?.fieldPath === `metadata.annotations['${annotation}']`)?.[0];

const readsLabels = ({ metadata }: Pod): boolean =>
  ANNOTATIONS.some(([, annotation]) => metadata.annotations?.[annotation] !== undefined);

const configMapName = ({ metadata }: Pod): string => hostName(metadata, 'topology', metadata.uid ?? '');

type Source = NonNullable<NonNullable<Volume['projected']>['sources']>[number];

function splitSource(source: Source, name: string): Source[] {
  const all = source.downwardAPI?.items ?? [];
  const items = all.flatMap(({ fieldRef, ...file }) => {
    const key = keyFor(fieldRef);
    return key ? { ...file, key } : [];
  });
  if (items.length === 0) return [source];
  return [{ downwardAPI: { items: all.filter(({ fieldRef }) => !keyFor(fieldRef)) } }, { configMap: { name, items } }];
}

/** The host pod, with its reads of those labels pointed at the ConfigMap if the tenant's pod is not bound yet. */
export function awaitingTopology(pod: Pod, host: Pod): Pod {
  if (pod.spec?.nodeName || !host.spec || !readsLabels(host)) return host;
  const name = configMapName(pod);
  const container = (one: Container): Container => ({
    ...one,
    env: one.env?.map((variable) => {
      const key = keyFor(variable.valueFrom?.fieldRef);
      return key ? { name: variable.name, valueFrom: { configMapKeyRef: { name, key } } } : variable;
    }),
  });
  const volume = (one: Volume): Volume => {
    const { downwardAPI: { items = [], ...defaults } = {} } = one;
    const isRead = items.some(({ fieldRef }) => keyFor(fieldRef));
    const projected = isRead ? { ...defaults, sources: [{ downwardAPI: { items } }] } : one.projected;
    const sources = projected?.sources?.flatMap((source) => splitSource(source, name));
    return projected ? { name: one.name, projected: { ...projected, sources } } : one;
  };
  const { containers, initContainers, volumes } = host.spec;
  return {
    ...host,
    spec: {
      ...host.spec,
      containers: containers.map(container),
      initContainers: initContainers?.map(container),
      volumes: volumes?.map(volume),
    },
  };
}

/** Writes the ConfigMap of a host pod that needs one, once the tenant's pod is bound. It goes with the host pod. */
export async function ensureTopology(tenant: Tenant, pod: Pod, host: Pod): Promise<void> {
  if (!pod.spec?.nodeName || !readsLabels(host)) return;
  const { hostApi, hostCaches, hostScope } = tenant;
  const name = { namespace: hostScope.namespace, name: configMapName(pod) };
  if (!referencesOf(host).configMaps.includes(name.name)) return;
  const data = Object.fromEntries(
    Object.entries(LABELS).map(([key, label]) => [key, pod.metadata.labels?.[label] ?? '']),
  );
  const live = hostCaches.configMaps.get(name);
  if (!live) {
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Pod', name: host.metadata.name, uid: host.metadata.uid ?? '' }];
    const metadata = { ...name, labels: { [TENANT_LABEL]: hostScope.id }, ownerReferences };
    await createOnHost(tenant, hostCaches.configMaps, { metadata, data });
  } else if (!sameJson(live.data, data)) {
    hostCaches.configMaps.remember(await refuseIfRejected(hostApi.replace(CONFIG_MAPS, { ...live, data })));
  }
}
