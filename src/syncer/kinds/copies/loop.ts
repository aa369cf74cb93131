import type { Controller } from '../../../kube/controller.js';
import { sameJson } from '../../../kube/digest.js';
import type { Informer } from '../../../kube/informer.js';
import { keyOf, type KubeObject, namesOf, type ObjectName } from '../../../kube/objects.js';
import { serializeByKey } from '../../../kube/queue.js';
import type { ConfigMap, Pod, Secret } from '../../../kube/resources.js';
import { counterpart, createOnHost, reconcilerOf } from '../../engine.js';
import { hostMetadata, hostName, isImported, originOf } from '../../naming.js';
import { refuseIfRejected } from '../../refusal.js';
import type { Loop, Tenant } from '../../tenant.js';
import { isPinnedByIngress } from '../ingress/in-use.js';
import { API_LINK, referencesOf, SERVICE_LINKS } from '../pods/references.js';
import { serviceVariables } from './service-links.js';
import { configMapContents, secretContents, withCurrentCa } from './translate.js';
import { type CopiedKind, usedByHostObject } from './uses.js';

/** The host's copies of the ConfigMaps and Secrets that are in use there. The others never leave the tenant. */
export interface Copies {
  readonly configMapLoop: Loop;
  readonly secretLoop: Loop;
  /**
   * Brings a pod's copies up to date before a write that needs them: a container reads its environment once, and misses
   * what comes later. They go again if no host pod uses them afterwards.
   */
  readonly providedFor: <Value>(pod: Pod, write: () => Promise<Value>) => Promise<Value>;
}

interface Copier {
  readonly loop: Loop;
  readonly ensure: (name: ObjectName) => Promise<void>;
  /** Counts these as in use until the function that it returns is called. */
  readonly reserve: (names: readonly ObjectName[]) => () => void;
}

const usedBy = (pod: Pod, kind: CopiedKind): ObjectName[] =>
  referencesOf(pod)[kind].map((name) => ({ namespace: pod.metadata.namespace, name }));

function copier<T extends KubeObject & { type?: string }>(
  tenant: Tenant,
  kind: CopiedKind,
  informer: Informer<T>,
  source: (name: ObjectName) => T | undefined,
  contents: (object: T) => Omit<T, 'metadata'>,
): Copier {
  const { hostScope, hostApi, caches, hostCaches } = tenant;
  const reserved = new Map<string, number>();
  /** Copies that we have deleted, and that the cache may still show. */
  const deleted = new WeakSet<T>();
  let controller: Controller | undefined;
  const isUsed = (name: ObjectName): boolean =>
    reserved.has(keyOf(name)) ||
    (caches.pods.has(kind, keyOf(name)) && hostCaches.pods.has(kind, hostName(name))) ||
    tenant.copyUsers.some((users) => users.has(kind, keyOf(name)));

  async function write(name: ObjectName): Promise<void> {
    const object = source(name);
    const cached = counterpart(tenant, informer, name);
    const host = cached && deleted.has(cached) ? undefined : cached;
    if (!object || isPinnedByIngress(tenant, kind, name)) return;
    const desired = contents(object);
    if (host && sameJson(contents(host), desired)) return;
    if (host && host.type === desired.type) {
      informer.remember(await refuseIfRejected(hostApi.replace(informer.resource, { ...host, ...desired })));
      return;
    }
    if (host) await hostApi.delete(informer.resource, host);
    await createOnHost(tenant, informer, { metadata: hostMetadata(hostScope, name), ...desired } as T);
  }
  // The pods of one Deployment all ask at once. They take turns, and all but the first find nothing to do.
  const inTurn = serializeByKey();
  const ensure = ({ namespace, name }: ObjectName): Promise<void> =>
    inTurn(keyOf({ namespace, name }), () => write({ namespace, name }));
  const inTenant = (name: ObjectName): T | undefined => (isUsed(name) ? source(name) : undefined);
  async function remove(host: T): Promise<void> {
    const [name = host.metadata] = originOf(host);
    await inTurn(keyOf(name), async () => {
      if (inTenant(name) || deleted.has(host) || isPinnedByIngress(tenant, kind, name)) return;
      await hostApi.delete(informer.resource, host);
      deleted.add(host);
    });
  }
  function reserve(names: readonly ObjectName[]): () => void {
    const count = (change: number): void => {
      for (const key of names.map(keyOf)) {
        const users = (reserved.get(key) ?? 0) + change;
        if (users > 0) reserved.set(key, users);
        else reserved.delete(key);
      }
    };
    count(1);
    return () => {
      count(-1);
      for (const name of names) if (!isUsed(name)) controller?.enqueue(name);
    };
  }
  const reconcile = reconcilerOf<T>({
    inTenant,
    onHost: (name) => counterpart(tenant, informer, name),
    tenantOnly: ({ metadata }) => ensure(metadata),
    both: ({ metadata }) => ensure(metadata),
    hostOnly: remove,
  });
  const usedByOrigin = (host: Pod): ObjectName[] =>
    originOf(host)
      .flatMap((name) => caches.pods.get(name) ?? [])
      .flatMap((pod) => usedBy(pod, kind));
  function watch(given: Controller): void {
    controller = given;
    for (const users of tenant.copyUsers) given.watch(users, (host) => usedByHostObject(host, kind));
    given.watch(caches.pods, (pod) => usedBy(pod, kind)).watch(hostCaches.pods, usedByOrigin);
    given.watch<KubeObject>(caches[kind]).watch(informer, originOf);
  }
  return { loop: { name: informer.resource.plural, reconcile, watch }, ensure, reserve };
}

/** An import that was taken away, or came with a backup, reaches no pod while its deletion is still to come. */
function unlessWithdrawn<T extends KubeObject>(
  { settings }: Tenant,
  cache: Informer<T>,
  name: ObjectName,
): T | undefined {
  const object = cache.get(name);
  const isListed = settings.importedCopies.includes(`${cache.resource.kind}/${keyOf(name)}`);
  return object && isImported(object) && !isListed ? undefined : object;
}

const importsIn = <T extends KubeObject>(cache: Informer<T>): ObjectName[] => namesOf(cache.list().filter(isImported));

export function createCopies(tenant: Tenant): Copies {
  const { caches, hostCaches } = tenant;
  const configMap = ({ namespace = '', name }: ObjectName): ConfigMap | undefined => {
    if (name !== SERVICE_LINKS && name !== API_LINK) {
      const stored = unlessWithdrawn(tenant, caches.configMaps, { namespace, name });
      return stored && withCurrentCa(stored, tenant.clusterCa);
    }
    const services = name === SERVICE_LINKS ? caches.services.lookUp('namespace', namespace) : [];
    return { metadata: { namespace, name }, data: serviceVariables(tenant.settings.apiAddress, services) };
  };
  const configMaps = copier(tenant, 'configMaps', hostCaches.configMaps, configMap, configMapContents);
  const secret = (name: ObjectName): Secret | undefined => unlessWithdrawn(tenant, caches.secrets, name);
  const secrets = copier(tenant, 'secrets', hostCaches.secrets, secret, secretContents);
  return {
    providedFor: async (pod, write) => {
      const [configMapNames, secretNames] = [usedBy(pod, 'configMaps'), usedBy(pod, 'secrets')];
      const releases = [configMaps.reserve(configMapNames), secrets.reserve(secretNames)];
      try {
        await Promise.all([...configMapNames.map(configMaps.ensure), ...secretNames.map(secrets.ensure)]);
        return await write();
      } finally {
        for (const release of releases) release();
      }
    },
    configMapLoop: {
      ...configMaps.loop,
      onSettings: () => [...hostCaches.configMaps.list().flatMap(originOf), ...importsIn(caches.configMaps)],
      watch: (controller) => {
        configMaps.loop.watch(controller);
        controller.watch(caches.services, ({ metadata: { namespace } }) => [{ namespace, name: SERVICE_LINKS }]);
      },
    },
    secretLoop: { ...secrets.loop, onSettings: () => importsIn(caches.secrets) },
  };
}
