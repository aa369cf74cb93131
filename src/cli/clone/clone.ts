import { randomBytes } from 'node:crypto';
import type { BackupSource } from '../../api/backup-storage.js';
import { CLUSTERS, MACHINE_DEPLOYMENTS } from '../../api/cluster-api.js';
import { ConditionType } from '../../api/conditions.js';
import { NESTED_BACKUPS, type NestedBackup } from '../../api/nested-backup.js';
import type { NestedRestore } from '../../api/nested-restore.js';
import { findCondition } from '../../kube/conditions.js';
import { messageOf } from '../../kube/errors.js';
import type { KubeObject, Resource } from '../../kube/objects.js';
import { awaitBackup } from '../backup/backup.js';
import { volumeReport } from '../backup/volume-report.js';
import { restoreReport } from '../backup/restore.js';
import { type VolumeFlags, volumesOf } from '../backup/volume-flags.js';
import { catchingSignals } from '../child.js';
import { createAll, preflight, requireCreatable } from '../create/create.js';
import { creationPhases, initialRestore } from '../create/phases.js';
import type { Manifest } from '../create/template.js';
import { checkTenant } from '../doctor/tenant.js';
import { asFlags } from '../host/flags.js';
import type { Host } from '../host/host.js';
import { printable, terminalOf } from '../output.js';
import { findTenantIfExists } from '../tenant/find.js';
import { awaitPhases } from '../waiting/phases.js';
import { interruptible } from './interruption.js';
import { requireEnforcement } from './enforcement.js';
import { type Copy, copyOf } from './manifests.js';
import { scratchSize, volumeSizes } from './scratch-size.js';
import { giveToCluster, removeScratch, scratchManifests, scratchName } from './scratch.js';
import { findSource, type Source, whyNotClonable } from './source.js';
import { whyUnusable } from './verdict.js';

export interface CloneFlags extends VolumeFlags {
  readonly quarantine: boolean;
  readonly ttl?: number;
  readonly allowTorn?: boolean;
  readonly storageClass?: string;
  readonly scratchSize?: string;
  readonly scratchClass?: string;
  readonly timeout: number;
}

interface Run {
  readonly host: Host;
  readonly name: string;
  readonly flags: CloneFlags;
  readonly copy: Copy;
  /** The temporary objects, as they were created. */
  readonly scratch: readonly KubeObject[];
  readonly signal: AbortSignal;
}

const print = (text: string): void => void process.stdout.write(text);

const ofKind = <T extends KubeObject>(objects: readonly KubeObject[], { kind }: Resource<T>): T[] =>
  objects.filter((one): one is T => one.kind === kind);

const restoreSource = (
  name: string,
  { quarantine, allowTorn, storageClass, objectsOnly }: CloneFlags,
): BackupSource => ({
  backupName: scratchName(name),
  suspendCronJobs: quarantine,
  suspendJobs: quarantine,
  volumes: objectsOnly ? { enabled: false } : { allowTorn, storageClassName: storageClass },
});

async function planScratch(host: Host, source: Source, name: string, flags: CloneFlags): Promise<Manifest[]> {
  const { spec } = source.controlPlane;
  return scratchManifests(
    { namespace: host.namespace, name },
    {
      source: source.cluster.metadata.name,
      passphrase: randomBytes(32).toString('base64url'),
      volumes: volumesOf(flags),
      size: flags.scratchSize ?? scratchSize(spec, flags.objectsOnly ? [] : await volumeSizes(host, source)),
      className: flags.scratchClass ?? spec.etcd?.storage?.className,
    },
  );
}

/** Returns the new Cluster. If it throws, it has left nothing. */
async function backUpAndCreate({ host, flags, copy, scratch, signal }: Run): Promise<KubeObject> {
  try {
    const [backup] = ofKind(scratch, NESTED_BACKUPS) as [NestedBackup];
    const { status } = await interruptible(host, signal, (quiet) => awaitBackup(quiet, backup, flags.timeout));
    const unusable = whyUnusable(status?.volumes ?? [], !!flags.allowTorn);
    if (unusable) throw new Error(unusable);
    print(volumeReport(status?.volumes ?? []));
    const [cluster] = ofKind(await createAll(host.client, copy.manifests), CLUSTERS);
    return cluster as KubeObject;
  } catch (error) {
    await removeScratch(host.client, scratch);
    throw new Error(`${messageOf(error)}\nNo Cluster was created, and the temporary backup has been deleted.`);
  }
}

async function findRestore({ host, name }: Run): Promise<NestedRestore | undefined> {
  const tenant = await findTenantIfExists(host, name);
  return tenant && initialRestore(host, tenant);
}

/** Removes what is of no more use, and returns the error to end with. */
async function afterFailedStart(run: Run, cluster: KubeObject, error: unknown): Promise<Error> {
  const { host, name, scratch } = run;
  const restore = await findRestore(run).catch(() => undefined);
  const phase = restore?.status?.phase;
  if (phase === 'Completed' || phase === 'Failed') await removeScratch(host.client, scratch);
  if (phase === 'Failed') {
    // Without its backup it could never start.
    await host.client.delete(CLUSTERS, cluster);
    const cause = findCondition(restore, ConditionType.Ready)?.message ?? '';
    return new Error(`the restore failed: ${printable(cause)}\nThe copy and the temporary backup are being deleted.`);
  }
  const kept = phase === 'Completed' ? '' : `, with the NestedBackup, claim and Secret ${scratchName(name)}`;
  return new Error(
    `${messageOf(error).trimEnd()}\nThe Cluster stays${kept}, and continues by itself. To remove all of it: capn delete ${name}${asFlags(host.flags)}`,
  );
}

async function awaitCopy(run: Run, cluster: KubeObject): Promise<void> {
  const { host, name, flags, copy, scratch, signal } = run;
  const workers = ofKind(copy.manifests, MACHINE_DEPLOYMENTS).reduce((sum, { spec }) => sum + (spec.replicas ?? 0), 0);
  try {
    await giveToCluster(host.client, scratch, cluster);
    await interruptible(host, signal, (quiet) =>
      awaitPhases({
        observe: () => creationPhases(quiet, name, workers),
        diagnose: () => checkTenant(quiet, name, 'startup'),
        terminal: terminalOf(process.stdout),
        timeoutSeconds: flags.timeout,
        afterFailure: '',
      }),
    );
  } catch (error) {
    throw await afterFailedStart(run, cluster, error);
  }
  await removeScratch(host.client, scratch);
  print(restoreReport((await findRestore(run))?.status));
}

export async function clone(host: Host, sourceName: string, name: string, flags: CloneFlags): Promise<void> {
  const { client, namespace } = host;
  const { quarantine } = flags;
  const source = await findSource(host, sourceName);
  const refusal = whyNotClonable(source);
  if (refusal) throw new Error(refusal);
  // Without `restoreFrom`, whose backup does not exist yet.
  await preflight(host, name, copyOf(source, { namespace, name }, { quarantine }).manifests);
  const copy = copyOf(
    source,
    { namespace, name },
    { quarantine, ttl: flags.ttl, restoreFrom: restoreSource(name, flags) },
  );
  const temporary = await planScratch(host, source, name, flags);
  await requireCreatable(client, [...copy.manifests, ...temporary]);
  if (quarantine) await requireEnforcement(host, source);

  const stop = new AbortController();
  await catchingSignals(
    () => stop.abort(),
    async () => {
      const run = { host, name, flags, copy, scratch: await createAll(client, temporary), signal: stop.signal };
      print(`Backing ${sourceName} up to the temporary claim ${scratchName(name)}\n`);
      const cluster = await backUpAndCreate(run);
      print(`Created Cluster ${name} in namespace ${namespace}\n`);
      if (copy.leftOut.length > 0)
        print(`Not copied:\n${copy.leftOut.map((line) => `  ${printable(line)}\n`).join('')}`);
      await awaitCopy(run, cluster);
    },
  );
  if (quarantine)
    print(`${name} is quarantined: it has no way out to the network, and its Services are not published\n`);
  print(`${name} is ready. Try: capn connect ${name}${asFlags(host.flags)} -- kubectl get pods -A\n`);
}
