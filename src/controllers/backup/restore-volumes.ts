import type { VolumeCopy } from '../../api/backup-volumes.js';
import { ConditionType, Fault, Progress } from '../../api/conditions.js';
import { ORIGIN_UID_ANNOTATION } from '../../api/labels.js';
import { QUOTA_NAME, tenantId } from '../../api/names.js';
import { isForClaims, isReplacing } from '../../api/nested-restore.js';
import { timestamp } from '../../kube/clock.js';
import { isConditionTrue } from '../../kube/conditions.js';
import { sameJson } from '../../kube/digest.js';
import { hasCode, messageOf } from '../../kube/errors.js';
import { isDeleting, parseKey } from '../../kube/objects.js';
import { type Claim, CLAIMS, type Pod, QUOTAS } from '../../kube/resources.js';
import { recordedPolicy } from '../../protocol/volumes.js';
import { infrastructureOf, ofCluster } from '../caches.js';
import { suspendHandover } from '../cluster/handover.js';
import { findTenant, withTenant } from '../tenant.js';
import { progressOf } from './backup-volumes.js';
import { bindClaims } from './copy/binding.js';
import { stopServer } from './copy/clean-up.js';
import { shortened } from './copy/copying.js';
import { fillVolumes } from './copy/fill.js';
import { failed } from './copy/passes.js';
import { observeRun, type Run } from './copy/run.js';
import { ensureServer } from './copy/server.js';
import { isReplacedBy, swapVolumes, vanished } from './copy/swap.js';
import { holdClaim, isEnding, usersOf } from './copy/users.js';
import { RestoreFailedError, type RestoreScope, type RestoreStep, sourceOf, waitFor } from './restore-scope.js';

// What the phases of a restore do for its volumes.

// It is renewed long before that, and lapses if the restore is cancelled.
const HOLD_MILLISECONDS = 20_000;

export const filledVolumes = ({ restore }: RestoreScope): VolumeCopy[] =>
  restore.status?.volumes?.filter(({ phase }) => phase === 'Completed') ?? [];

function runOf(scope: RestoreScope): Promise<Run> {
  const { context, owner, cluster, desired, restore } = scope;
  const { storage, file } = sourceOf(scope);
  return observeRun({
    context,
    owner,
    cluster,
    settings: desired.spec,
    storage,
    file,
    origin: restore.status?.backupOf ?? '',
  });
}

/** The tenant runs on meanwhile, and a failure leaves it as it is. */
export async function fill(scope: RestoreScope): Promise<RestoreStep> {
  const { context, restore, owner, cluster } = scope;
  const stored = restore.status?.volumes ?? [];
  if (stored.every(({ phase }) => phase === 'Completed' || phase === 'Skipped')) {
    // A claim may not be usable on two nodes at once.
    if ((await stopServer(context, owner)) && sourceOf(scope).storage.claimName) throw waitFor('its Jobs to end');
    const other = isForClaims(restore) && ofCluster(context.caches.restores, cluster.metadata).find(isReplacing);
    if (other) throw waitFor(`NestedRestore ${other.metadata.name}`);
    return { phase: 'Stopping' };
  }
  const run = await runOf(scope);
  const isManaged = infrastructureOf(context.caches, cluster)?.status?.workloadNamespace;
  if (!isManaged || !(await context.host.get(QUOTAS, { namespace: run.namespace, name: QUOTA_NAME })))
    throw waitFor("the workload namespace's quota: see the conditions of the NestedCluster");
  const { server, waiting, failure: cause } = await ensureServer(run, true);
  if (cause) throw new RestoreFailedError(cause);
  const address = server?.address;
  const { volumes, blocked } = await fillVolumes(run, address, stored, restore.spec.source.volumes?.storageClassName);
  const failure = volumes.find(({ phase }) => phase === 'Failed');
  if (failure) {
    const message = `The volume of ${failure.claim} cannot be restored, so nothing was changed: ${failure.message}`;
    return { phase: 'Failed', volumes, why: { reason: Fault.RestoreFailed, message } };
  }
  const why = waiting ?? blocked;
  return { phase: 'Filling', volumes, why: why ?? { reason: Progress.Restoring, message: progressOf(volumes) } };
}

const VANISHED = 'Its new claim on the host was deleted during the restore';

/** The last look before it is too late to fail. */
async function requireFilled(scope: RestoreScope): Promise<Run> {
  const run = await runOf(scope);
  const [gone] = await vanished(run, filledVolumes(scope));
  if (gone)
    throw new RestoreFailedError(`The volume of ${gone.claim} cannot be restored, so nothing was changed: ${VANISHED}`);
  return run;
}

/** A restore never turns Retain back into Delete. */
export async function keepingRetain(scope: RestoreScope): Promise<VolumeCopy[] | undefined> {
  const { volumes } = scope.restore.status ?? {};
  if (filledVolumes(scope).length === 0) return volumes;
  const retained = (await requireFilled(scope)).claims.filter((one) => recordedPolicy(one) === 'Retain');
  return volumes?.map((copy) =>
    retained.some((one) => isReplacedBy(copy, one, one.spec?.volumeName, false))
      ? { ...copy, reclaimPolicy: 'Retain' }
      : copy,
  );
}

/** The tenant's claim for each filled volume, if it has one. */
async function presentClaims(scope: RestoreScope): Promise<(Claim | undefined)[]> {
  const { context, cluster } = scope;
  return withTenant(context, await findTenant(context, cluster), (tenant) =>
    Promise.all(filledVolumes(scope).map(({ claim }) => tenant.get(CLAIMS, parseKey(claim)))),
  );
}

/** For a restore of claims alone: stops their pods while the syncer still runs, so that its pause is short. */
export async function stopClaims(scope: RestoreScope): Promise<RestoreStep> {
  const { context, controlPlane } = scope;
  if (!isConditionTrue(controlPlane, ConditionType.Available)) throw waitFor('the control plane to be available');
  const run = await requireFilled(scope);
  const present = await presentClaims(scope);
  const deleting = present.find((one) => one && isDeleting(one));
  if (deleting) throw waitFor(`the deletion of the tenant's claim ${deleting.metadata.name} to end`);
  const until = timestamp(new Date(context.now().getTime() + HOLD_MILLISECONDS));
  const pods: Pod[] = [];
  const volumes: VolumeCopy[] = [];
  for (const [index, copy] of filledVolumes(scope).entries()) {
    const claimUID = present[index]?.metadata.uid;
    const claim =
      claimUID && run.claims.find(({ metadata }) => metadata.annotations?.[ORIGIN_UID_ANNOTATION] === claimUID);
    const users = claim ? await usersOf(run, claim) : [];
    if (claim) await holdClaim(context, claim, until, users);
    pods.push(...users.filter((pod) => isEnding(pod, context.now())));
    volumes.push({
      ...copy,
      claimUID,
      released: undefined,
      reclaimPolicy: (claim && recordedPolicy(claim)) || copy.reclaimPolicy,
    });
  }
  if (pods[0])
    throw waitFor(`the pods of the claims to stop: ${pods.length} left, such as Pod ${pods[0].metadata.name}`);
  return { phase: 'Swapping', volumes };
}

/** A volume whose new claim has gone after all is marked as failed, and the others go on. */
export async function swapFilled(scope: RestoreScope): Promise<Pick<RestoreStep, 'volumes' | 'replacedVolumes'>> {
  const { context, restore, desired } = scope;
  const filled = filledVolumes(scope);
  if (filled.length === 0) return {};
  const run = await runOf(scope);
  await suspendHandover(context, run.id);
  const gone = await vanished(run, filled);
  const options = { isForClaims: isForClaims(restore), isInPlace: desired.initialized };
  const replacedVolumes = await swapVolumes(
    run,
    filled.filter((one) => !gone.includes(one)),
    options,
  );
  if (!replacedVolumes) throw waitFor('the pods of the replaced volumes to stop');
  return {
    replacedVolumes,
    volumes: restore.status?.volumes?.map((one) => (gone.includes(one) ? failed(one, VANISHED) : one)),
  };
}

const claimFor = ({ claim, newVolume, size: storage = '0', ...copy }: VolumeCopy): Claim => ({
  metadata: parseKey(claim),
  spec: {
    volumeName: newVolume,
    accessModes: copy.accessModes,
    volumeMode: copy.volumeMode,
    storageClassName: copy.storageClassName,
    resources: { requests: { storage } },
  },
});

/** For a restore of claims alone. One that the tenant had deleted is made again. */
export async function swapClaims(scope: RestoreScope): Promise<RestoreStep> {
  const { context, cluster } = scope;
  // A controller may have made a claim again since Stopping. The syncer is suspended first, so that this look is the last.
  await suspendHandover(context, tenantId(cluster.metadata.namespace ?? '', cluster.metadata.name));
  const present = await presentClaims(scope);
  const current = filledVolumes(scope).map((copy, index) => {
    const claim = present[index];
    return claim?.spec?.volumeName === copy.newVolume ? copy : { ...copy, claimUID: claim?.metadata.uid };
  });
  if (!sameJson(current, filledVolumes(scope))) return { phase: 'Swapping', volumes: current };
  const { replacedVolumes, volumes: filled = [] } = await swapFilled(scope);
  await bindClaims(
    context,
    cluster,
    filled.filter(({ claimUID }) => claimUID),
  );
  const volumes = await withTenant(context, await findTenant(context, cluster), (tenant) =>
    Promise.all(
      filled.map(async (copy): Promise<VolumeCopy> => {
        try {
          if (!copy.claimUID && copy.phase === 'Completed') await tenant.create(CLAIMS, claimFor(copy));
          return copy;
        } catch (error) {
          if (hasCode(error, 409)) return copy;
          const message = `Its data waits in PersistentVolume ${copy.newVolume} until you create the claim: ${messageOf(error)}`;
          return { ...copy, message: shortened(message) };
        }
      }),
    ),
  );
  return { phase: 'Completed', claimsBound: true, replacedVolumes, volumes };
}
