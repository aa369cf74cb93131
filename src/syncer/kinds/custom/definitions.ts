import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { type Result, retryAfter } from '../../../kube/controller.js';
import { isDeleting, type ObjectName } from '../../../kube/objects.js';
import { CUSTOM_DEFINITIONS, type CustomDefinition } from '../../../kube/resources.js';
import type { CustomKind } from '../../../protocol/handover.js';
import { isMirrored } from '../../naming.js';
import type { Loop, Tenant } from '../../tenant.js';
import { mirrored } from '../classes/translate.js';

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
export function definitionLoop({ api, hostApi, customCaches }: Tenant): Loop {
  const kinds = customCaches.map(({ kind }) => kind);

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
