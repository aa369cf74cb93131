import { APPLIED_ANNOTATION, DOMAIN } from '../../../api/labels.js';
import { type Result, retryAfter } from '../../../kube/controller.js';
import { sameJson } from '../../../kube/digest.js';
import { ifFound } from '../../../kube/errors.js';
import { controllerOf, controllerReference, isDeleting, type ObjectName } from '../../../kube/objects.js';
import { CUSTOM_DEFINITIONS, type CustomDefinition, SECRETS } from '../../../kube/resources.js';
import type { CustomKind } from '../../../protocol/handover.js';
import { hostnameRefusals } from '../../annotations/passed.js';
import type { CustomCaches } from '../../caches.js';
import { applyOnHost, toHostLoop } from '../../engine.js';
import { hostName, isMirrored, originOf, withTenantNames } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import { finalizerSetter, statusWriter, writeTenantCopy } from '../../tenant-writes.js';
import type { Loop, Tenant } from '../../tenant.js';
import { removeRevokedAnnotations } from '../../withdrawal/scope.js';
import { mirrored } from '../classes/translate.js';
import type { CustomToHostKind, UncachedKind } from '../definition.js';
import { type CustomObject, type NamedReference, referredName, statusInTenant, translateCustom } from './translate.js';

const RECHECK_MILLISECONDS = 60_000;
// Without it, an API server takes no definition in Kubernetes' own groups.
const APPROVAL = 'api-approved.kubernetes.io';

/**
 * The host's definition, serving only the version that is synced: the tenant cannot call the host's conversion webhook.
 * @param live Its earlier versions stay, since objects may be stored in them.
 */
function mirrorDefinition(
  host: CustomDefinition,
  { apiVersion }: CustomKind,
  live?: CustomDefinition,
): CustomDefinition {
  const isSynced = ({ name }: { name: string }): boolean => apiVersion.endsWith(`/${name}`);
  const earlier = (live?.spec.versions ?? [])
    .filter((version) => !isSynced(version))
    .map((version) => ({ ...version, served: false, storage: false }));
  const synced = host.spec.versions.filter(isSynced).map((version) => ({ ...version, storage: true }));
  const { group, names, scope } = host.spec;
  const approval = host.metadata.annotations?.[APPROVAL];
  const spec = { group, names, scope, versions: [...synced, ...earlier] };
  return mirrored(host, { spec }, approval ? { [APPROVAL]: approval } : {});
}

/** Gives the tenant the definitions of the kinds that it may use. One that it has made itself stands. */
function definitionLoop({ api, hostApi, customCaches }: Tenant): Loop {
  const kinds = customCaches.flatMap((one) => [one, ...one.companions]).map(({ kind }) => kind);

  async function reconcile(name: ObjectName): Promise<Result | void> {
    const kind = kinds.find(({ definition }) => definition === name.name);
    if (!kind) return;
    const [host, live] = await Promise.all([hostApi.get(CUSTOM_DEFINITIONS, name), api.get(CUSTOM_DEFINITIONS, name)]);
    if (host && (!live || (isMirrored(live) && !isDeleting(live)))) {
      const desired = mirrorDefinition(host, kind, live);
      const versionOf = (one?: CustomDefinition): string | undefined => one?.metadata.annotations?.[APPLIED_ANNOTATION];
      if (versionOf(live) !== versionOf(desired)) await api.apply(CUSTOM_DEFINITIONS, desired);
    }
    return retryAfter(RECHECK_MILLISECONDS);
  }

  return {
    name: 'definitions',
    workers: 1,
    reconcile,
    subject: ({ name }) => ({ ...CUSTOM_DEFINITIONS, metadata: { name } }),
    watch: (controller) => {
      for (const { definition } of kinds) controller.enqueue({ name: definition });
    },
  };
}

/** As with a claim, only a deletion that we see deletes the host's object. It may stand for a database. */
const FINALIZER = `${DOMAIN}/host-object`;
// An operator's Secret has none of our labels, so it is in no cache.
const SECRET_POLL_MILLISECONDS = 10_000;

function customLoop(tenant: Tenant, { kind, inTenant, onHost }: CustomCaches): Loop {
  const { hostScope, api, caches, hostApi } = tenant;
  const writeStatus = statusWriter(api, inTenant);
  const setFinalizer = finalizerSetter(api, inTenant, FINALIZER);

  async function pullStatus(object: CustomObject, host: CustomObject, named: readonly NamedReference[]): Promise<void> {
    const { namespace = '', name } = object.metadata;
    const translateMessage = (text: string): string => {
      const renamed = named.reduce(
        (message, one) => message.replaceAll(referredName({ namespace, name: one.name }, one), () => one.name),
        text,
      );
      return withTenantNames(renamed, hostScope, namespace, [name]);
    };
    if (kind.hasStatusPath) {
      await writeStatus(object, statusInTenant(object, host, translateMessage));
    } else if (!sameJson(object.status, host.status)) {
      // This write raises the generation itself, so a translated one would never settle.
      inTenant.remember(await api.replace(kind, { ...object, status: host.status }));
    }
  }

  async function pullSecret(object: CustomObject, named: NamedReference): Promise<void> {
    const name = { namespace: object.metadata.namespace, name: named.name };
    const made = await hostApi.get(SECRETS, { namespace: hostScope.namespace, name: referredName(name, named) });
    if (!made) return;
    const live = caches.secrets.get(name);
    if (live && controllerOf(live)?.uid !== object.metadata.uid)
      throw new Refusal(
        'Waiting',
        `The host has made Secret ${named.name}, but this namespace already has another of that name. Delete that one, or use another name`,
      );
    const metadata = { ...name, ownerReferences: [controllerReference(kind, object)] };
    await writeTenantCopy(tenant, caches.secrets, live, { metadata, type: made.type, data: made.data });
  }

  async function write(cached: CustomObject, live?: CustomObject): Promise<Result | void> {
    if (isDeleting(cached)) {
      const host =
        live ?? (await hostApi.get(kind, { namespace: hostScope.namespace, name: hostName(cached.metadata) }));
      if (!host || originOf(host).length === 0) await setFinalizer(cached, false);
      else if (!isDeleting(host)) await hostApi.delete(kind, host);
      return;
    }
    if (live && isDeleting(live)) return;
    const { host: desired, named } = translateCustom(hostScope, cached, kind.references, tenant.settings);
    const object = await setFinalizer(cached, true);
    const host = await applyOnHost(tenant, onHost, desired);
    if (host.status !== undefined) await pullStatus(object, host, named);
    const awaited = named.filter(({ madeByHost }) => madeByHost);
    for (const one of awaited) await pullSecret(object, one);
    const refusal = hostnameRefusals(object, tenant.settings);
    if (refusal) throw refusal;
    if (awaited.length > 0) return retryAfter(SECRET_POLL_MILLISECONDS);
  }

  return toHostLoop(tenant, { name: 'customresources', inTenant, onHost, write, keepsOrphans: true });
}

export const customResources: CustomToHostKind = {
  type: 'custom',
  resource: undefined,
  enabled: ({ customKinds }) => customKinds,
  loop: customLoop,
  updateVerbs: ['patch'],
  usesCopies: true,
  cleanup: 'delete',
  // A host object is never deleted, since it may stand for a database. A kind that is taken away is no longer synced.
  withdrawal: () => [
    {
      name: 'custom-annotations',
      run: async (scope) => {
        await Promise.all(scope.settings.customKinds.map((kind) => ifFound(removeRevokedAnnotations(scope, kind))));
      },
    },
  ],
};

export const definitions: UncachedKind = {
  type: 'uncached',
  resource: CUSTOM_DEFINITIONS,
  scope: 'Cluster',
  verbs: ['get'],
  loops: (tenant) => [definitionLoop(tenant)],
};
