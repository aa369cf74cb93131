import type { Controller, Result } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import type { Informer } from '../../kube/informer.js';
import { type KubeObject, keyOf, type ObjectName } from '../../kube/objects.js';
import type { ConfigMap, Pod } from '../../kube/resources.js';
import { turnsByKey } from '../../kube/turns.js';
import { counterpart, createOnHost, reconcilerOf } from '../engine.js';
import { hostMetadata, originOf } from '../naming.js';
import { API_LINK, referencesOf, SERVICE_LINKS } from '../pods/references.js';
import { onHost } from '../refusal.js';
import type { Loop, Tenant } from '../tenant.js';
import { serviceVariables } from './service-links.js';
import { configMapContents, secretContents, withCurrentCa } from './translate.js';
import { type CopiedKind, usedByHostObject } from './uses.js';

/** The host's copies of the ConfigMaps and Secrets that are in use there. The others never leave the tenant. */
export interface Copies {
  readonly loops: readonly Loop[];
  /** Brings a pod's copies up to date now. A container reads its environment once, and misses what comes later. */
  readonly ensureFor: (pod: Pod) => Promise<void>;
}

/** The host objects other than pods that can need a copy. */
const otherUsers = ({ hostCaches, customs }: Tenant): Informer<KubeObject>[] => [
  hostCaches.ingresses,
  ...customs.map(({ onHost: cache }) => cache),
];

interface Copier {
  readonly reconcile: (name: ObjectName) => Promise<Result>;
  readonly ensure: (name: ObjectName) => Promise<void>;
}

function copier<T extends KubeObject & { type?: string }>(
  tenant: Tenant,
  kind: CopiedKind,
  informer: Informer<T>,
  source: (name: ObjectName) => T | undefined,
  contents: (object: T) => Omit<T, 'metadata'>,
): Copier {
  const { home, hostApi, caches } = tenant;
  async function write(name: ObjectName): Promise<void> {
    const object = source(name);
    const host = counterpart(tenant, informer, name);
    if (!object) return;
    const wanted = contents(object);
    if (host && sameJson(contents(host), wanted)) return;
    if (host && host.type === wanted.type) {
      informer.remember(await onHost(hostApi.replace(informer.resource, { ...host, ...wanted })));
      return;
    }
    if (host) await hostApi.delete(informer.resource, host);
    await createOnHost(tenant, informer, { metadata: hostMetadata(home, name), ...wanted } as T);
  }
  // The pods of one Deployment all ask at once. They take turns, and all but the first find nothing to do.
  const inTurn = turnsByKey();
  const ensure = ({ namespace, name }: ObjectName): Promise<void> =>
    inTurn(keyOf({ namespace, name }), () => write({ namespace, name }));
  const reconcile = reconcilerOf<T>(tenant, {
    inTenant: (name) =>
      [caches.pods, ...otherUsers(tenant)].some((users) => users.has(kind, keyOf(name))) ? source(name) : undefined,
    onHost: (name) => counterpart(tenant, informer, name),
    tenantOnly: ({ metadata }) => ensure(metadata),
    both: ({ metadata }) => ensure(metadata),
    hostOnly: (host) => hostApi.delete(informer.resource, host),
  });
  return { reconcile, ensure };
}

export function createCopies(tenant: Tenant): Copies {
  const { caches, hostCaches } = tenant;
  const configMap = ({ namespace = '', name }: ObjectName): ConfigMap | undefined => {
    if (name !== SERVICE_LINKS && name !== API_LINK) {
      const stored = caches.configMaps.get({ namespace, name });
      return stored && withCurrentCa(stored, tenant.clusterCa);
    }
    const services = name === SERVICE_LINKS ? caches.services.lookUp('namespace', namespace) : [];
    return { metadata: { namespace, name }, data: serviceVariables(tenant.settings.apiAddress, services) };
  };
  const configMaps = copier(tenant, 'configMaps', hostCaches.configMaps, configMap, configMapContents);
  const secrets = copier(tenant, 'secrets', hostCaches.secrets, (name) => caches.secrets.get(name), secretContents);
  const usedBy = (pod: Pod, kind: CopiedKind): ObjectName[] =>
    referencesOf(pod)[kind].map((name) => ({ namespace: pod.metadata.namespace, name }));
  const watchUsers = (controller: Controller, kind: CopiedKind): Controller => {
    for (const users of otherUsers(tenant)) controller.watch(users, (host) => usedByHostObject(host, kind));
    return controller.watch(caches.pods, (pod) => usedBy(pod, kind));
  };
  return {
    ensureFor: async (pod) => {
      await Promise.all([
        ...usedBy(pod, 'configMaps').map(configMaps.ensure),
        ...usedBy(pod, 'secrets').map(secrets.ensure),
      ]);
    },
    loops: [
      {
        name: 'configmaps',
        reconcile: configMaps.reconcile,
        onSettings: () => hostCaches.configMaps.list().flatMap(originOf),
        watch: (controller) =>
          watchUsers(controller, 'configMaps')
            .watch(caches.configMaps)
            .watch(hostCaches.configMaps, originOf)
            .watch(caches.services, ({ metadata: { namespace } }) => [{ namespace, name: SERVICE_LINKS }]),
      },
      {
        name: 'secrets',
        reconcile: secrets.reconcile,
        watch: (controller) =>
          watchUsers(controller, 'secrets').watch(caches.secrets).watch(hostCaches.secrets, originOf),
      },
    ],
  };
}
