import type { Logger } from 'pino';
import type { Client } from '../kube/client.js';
import { Informer, type InformerOptions } from '../kube/informer.js';
import type { KubeObject, Resource } from '../kube/objects.js';
import { fieldSelector } from '../kube/paths.js';
import { type Namespace, NAMESPACES } from '../kube/resources.js';
import type { CustomKind, TenantSettings } from '../protocol/handover.js';
import { WEBHOOK_CONFIGURATIONS, WEBHOOK_NAME, type WebhookConfiguration } from '../protocol/webhooks.js';
import { USE_INDEXES } from './kinds/copies/uses.js';
import type { CompanionKind } from './kinds/definition.js';
import { entriesOfType, type KindOfType, type Kinds, kindsOfType } from './kinds/table.js';
import type { CacheBudgets } from './limits.js';
import { listedIn } from './naming.js';
import type { Tenant } from './tenant.js';

type KeysOf<Type> = { [Key in keyof Kinds]: Kinds[Key]['type'] extends Type ? Key : never }[keyof Kinds];
type CachesOf<Type> = {
  readonly [Key in KeysOf<Type>]: Kinds[Key]['resource'] extends Resource<infer T> ? Informer<T> : never;
};

type HostCacheFields = Pick<KindOfType<'to-host'>, 'usesCopies' | 'hostCache'>;

/** The host's cluster-wide objects, cached once for all tenants. */
export type SharedCaches = CachesOf<'mirrored'>;
export type HostCaches = CachesOf<'to-host'>;
export type TenantCaches = CachesOf<'to-host' | 'mirrored'> &
  Readonly<{ namespaces: Informer<Namespace>; webhooks: Informer<WebhookConfiguration> }>;

interface CompanionCaches extends CompanionKind {
  readonly inTenant: Informer<KubeObject>;
  readonly onHost: Informer<KubeObject> | undefined;
}

/** Both sides of a kind that a CustomResourceDefinition adds. */
export interface CustomCaches {
  readonly kind: CustomKind;
  /** Its entry in the table. */
  readonly entry: KindOfType<'custom'>;
  readonly inTenant: Informer<KubeObject & { status?: unknown }>;
  readonly onHost: Informer<KubeObject & { status?: unknown }>;
  readonly companions: readonly CompanionCaches[];
}

function cachesOf<Type extends 'to-host' | 'mirrored'>(
  types: readonly Type[],
  create: (kind: KindOfType<Type>) => Informer<KubeObject>,
): CachesOf<Type> {
  const entries = entriesOfType(...types).map(([key, kind]) => [key, create(kind)]);
  return Object.fromEntries(entries) as CachesOf<Type>;
}

export const createSharedCaches = (host: Client, log: Logger): SharedCaches =>
  cachesOf(['mirrored'], ({ resource, hostCache }) => new Informer(host, resource, { ...hostCache, log }));

/** All of one tenant's caches. Each counts against the memory budget of its side. */
export function createCaches(
  { api, hostApi, hostScope, log }: Pick<Tenant, 'api' | 'hostApi' | 'hostScope' | 'log'>,
  settings: TenantSettings,
  budgets: CacheBudgets,
): Pick<Tenant, 'caches' | 'hostCaches' | 'customCaches' | 'copyUsers'> {
  const inTenant = <T extends KubeObject>(resource: Resource<T>, options?: Partial<InformerOptions<T>>): Informer<T> =>
    new Informer(api, resource, { ...options, log, budget: budgets.tenant });
  const ours = { ...listedIn(hostScope), log, budget: budgets.host };
  const copyUsers: Informer<KubeObject>[] = [];
  function onHost(resource: Resource, { usesCopies, hostCache }: HostCacheFields): Informer<KubeObject> {
    const indexes = { ...hostCache?.indexes, ...(usesCopies && USE_INDEXES) };
    const cache = new Informer(hostApi, resource, { ...hostCache, ...ours, indexes });
    if (usesCopies) copyUsers.push(cache);
    return cache;
  }
  const companionsOf = ({ companions = [] }: KindOfType<'custom'>): CompanionCaches[] =>
    companions.map((one) => ({
      ...one,
      inTenant: inTenant(one.kind, one.tenantCache),
      onHost: one.isMirrored && new Informer(hostApi, one.kind, { log }),
    }));
  const customCaches = kindsOfType('custom').flatMap((entry) =>
    entry.enabled(settings).map((kind) => ({
      kind,
      entry,
      inTenant: inTenant(kind),
      onHost: onHost(kind, entry),
      companions: companionsOf(entry),
    })),
  );
  return {
    caches: {
      ...cachesOf(['to-host', 'mirrored'], ({ resource, tenantCache }) => inTenant(resource, tenantCache)),
      namespaces: inTenant(NAMESPACES),
      webhooks: inTenant(WEBHOOK_CONFIGURATIONS, { fieldSelector: fieldSelector({ 'metadata.name': WEBHOOK_NAME }) }),
    },
    hostCaches: cachesOf(['to-host'], (kind) => onHost(kind.resource, kind)),
    customCaches,
    copyUsers,
  };
}
