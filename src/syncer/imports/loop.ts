import { isIPv6 } from 'node:net';
import { IMPORT_TARGET_ANNOTATION, IMPORT_TYPE_ANNOTATION, IMPORTED_LABEL } from '../../api/labels.js';
import { covers } from '../../kube/covers.js';
import type { Informer } from '../../kube/informer.js';
import {
  isDeleting,
  keyOf,
  type KubeObject,
  type Metadata,
  namesOf,
  type ObjectName,
  parseKey,
} from '../../kube/objects.js';
import { NAMESPACES, type Service, SERVICES } from '../../kube/resources.js';
import type { ImportedService } from '../../protocol/handover.js';
import { byImportTarget } from '../kinds/indexes.js';
import { hasSelector } from '../kinds/services/translate.js';
import { isImported } from '../naming.js';
import type { Loop, Tenant } from '../tenant.js';
import { type Copyable, writeTenantCopy } from '../tenant-writes.js';

function importedAs({ namespace, name }: ObjectName): Metadata {
  return {
    namespace,
    name,
    labels: { [IMPORTED_LABEL]: 'true' },
    annotations: { [IMPORT_TARGET_ANNOTATION]: keyOf({ namespace, name }) },
  };
}

/** It has the host Service's own address, which the host's nodes already route. */
function importedService({ target, addresses, ports }: ImportedService): Service {
  const ipFamilies = addresses.map((address) => (isIPv6(address) ? 'IPv6' : 'IPv4'));
  const ipFamilyPolicy = addresses.length > 1 ? 'RequireDualStack' : 'SingleStack';
  return {
    metadata: importedAs(target),
    spec: { type: 'ClusterIP', clusterIP: addresses[0], clusterIPs: addresses, ipFamilies, ipFamilyPolicy, ports },
  };
}

const isUpToDate = (live: Service, desired: Service): boolean =>
  covers(live, desired) && !hasSelector(live) && live.spec?.ports?.length === desired.spec?.ports?.length;

interface ImportKind<T extends KubeObject> {
  readonly cache: Informer<T>;
  readonly targets: () => readonly ObjectName[];
  readonly write: (name: ObjectName, live: T | undefined) => Promise<void>;
  readonly staged?: Informer<T>;
}

/** Keeps the tenant's copies as the host has them. An object that the tenant has under the same name stands. */
function importLoop<T extends KubeObject>(tenant: Tenant, { cache, targets, write, staged }: ImportKind<T>): Loop {
  const { api, caches } = tenant;
  const isTarget = (name: ObjectName): boolean => targets().some((target) => keyOf(target) === keyOf(name));

  async function reconcile(name: ObjectName): Promise<void> {
    const live = cache.get(name);
    if (!isTarget(name)) {
      if (live && isImported(live)) await api.delete(cache.resource, live);
    } else if (live && !isImported(live)) {
      const message =
        "This object blocks an import of the same name in the NestedCluster's spec.imports. Delete it to get the import";
      await tenant.record(live, { type: 'Warning', reason: 'ImportBlocked', message });
    } else {
      const parent = { name: name.namespace ?? '' };
      const namespace =
        caches.namespaces.get(parent) ?? caches.namespaces.remember(await api.create(NAMESPACES, { metadata: parent }));
      if (!isDeleting(namespace)) await write(name, live);
    }
  }

  return {
    name: 'imports',
    subject: (name) => cache.get(name),
    workers: 1,
    reconcile,
    onSettings: () => [...targets(), ...namesOf(cache.list().filter(isImported))],
    watch: (controller) => {
      controller
        .watch(cache, (object) => (isImported(object) || isTarget(object.metadata) ? [object.metadata] : []))
        .watch(caches.namespaces, ({ metadata }) => targets().filter(({ namespace }) => namespace === metadata.name));
      if (staged) controller.watch(staged, (source) => byImportTarget(source).map(parseKey));
    },
  };
}

export function importLoops(tenant: Tenant): Loop[] {
  const { api, caches, hostCaches } = tenant;
  const copies = (cache: Informer<Copyable>, staged: Informer<Copyable>): Loop => {
    const prefix = `${cache.resource.kind}/`;
    return importLoop(tenant, {
      cache,
      staged,
      targets: () =>
        tenant.settings.importedCopies.flatMap((key) =>
          key.startsWith(prefix) ? parseKey(key.slice(prefix.length)) : [],
        ),
      write: async (name, live) => {
        const [source] = staged.lookUp('import', keyOf(name));
        if (!source) return;
        const type = source.metadata.annotations?.[IMPORT_TYPE_ANNOTATION];
        const { data, binaryData } = source;
        await writeTenantCopy(tenant, cache, live, { metadata: importedAs(name), type, data, binaryData });
      },
    });
  };
  const services = importLoop(tenant, {
    cache: caches.services,
    targets: () => tenant.settings.importedServices.map(({ target }) => target),
    write: async (name, live) => {
      const [desired] = tenant.settings.importedServices
        .filter(({ target }) => keyOf(target) === keyOf(name))
        .map(importedService);
      if (!desired || (live && isUpToDate(live, desired))) return;
      // Its address cannot be edited, and no traffic depends on the object.
      if (live) await api.delete(SERVICES, live);
      else caches.services.remember(await api.create(SERVICES, desired));
    },
  });
  return [copies(caches.secrets, hostCaches.secrets), copies(caches.configMaps, hostCaches.configMaps), services];
}
