import { randomBytes } from 'node:crypto';
import { PASSPHRASE_KEY } from '../../../api/backup-storage.js';
import { isFault, type NotReady } from '../../../api/conditions.js';
import { repositoryOf, withoutLineBreak } from '../../../backup/repository.js';
import { egressRules, podsIn, tcp, toService } from '../../../isolation/allow-rules.js';
import { hasCode } from '../../../kube/errors.js';
import { encodeSecretData, secretText } from '../../../kube/objects.js';
import {
  type Job,
  NETWORK_POLICIES,
  type NetworkPolicy,
  type Pod,
  type Secret,
  SECRETS,
} from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import { createAuthority, issueCertificate } from '../../../pki/certificate.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { ensureApplied, ensureOwned, findOwned, ownedBy, type Owner } from '../../owned.js';
import { buildJob, engineStep, storageMounts, taskStep } from '../job.js';
import { ensureJob, type JobObservation, logOf, ownImage, stateOf } from '../job-runner.js';
import { readStorageSecrets } from '../storage-secrets.js';
import { lastingErrorIn } from './output.js';
import { LONGEST_COPY_SECONDS, observeRun, type Run, type RunRequest, runLabels, runMetadata, runName } from './run.js';
import { PREPARE_BACKUP_SCRIPT, PREPARE_RESTORE_SCRIPT, RUN_KEYS, SERVE_SCRIPT, SERVER_PORT } from './scripts.js';

// The Jobs that mount a tenant's volumes run where the syncer can read every Secret. So they reach the storage through
// a server in the Cluster's namespace, which alone has the storage's keys. It serves one repository, and only adds to it.

export const REFUSED = 'the storage refuses the data';

const FOLDER_KEY = 'folder';
const CERTIFICATE_SECONDS = 90 * 86_400;
const SAMPLE = '256M';
/** Past this, a restore's server is not about to be ready. */
const USUAL_START_SECONDS = 60;

export const serverName = (owner: Owner): string => runName(owner, 'server');
export const clientName = (owner: Owner): string => runName(owner, 'client');

/** The server's Service is the first thing that a run makes, and the last that it removes. */
export const hasRun = ({ caches }: Context, owner: Owner): boolean =>
  !!caches.services.get({ namespace: owner.namespace, name: serverName(owner) });

export interface Server {
  readonly address: string;
  /** If not, it will be in a moment, and a copy that starts now waits for it. */
  readonly isReady: boolean;
  readonly folder: string;
  /** The check before a backup found that the storage had lost or spoilt something. */
  readonly wasDamaged: boolean;
}

export interface ServerState {
  readonly server?: Server;
  readonly failure?: string;
  /** Why it is not ready. */
  readonly waiting?: NotReady;
  readonly isOverdue?: boolean;
}

async function ensureCredentials(run: Run, address: string): Promise<Secret> {
  const { context, owner, storage, origin, file } = run;
  const name = serverName(owner);
  const live = await findOwned(context, owner, context.caches.secrets, name);
  if (live) return live;
  const { passphrase } = await readStorageSecrets(context, owner.namespace, storage);
  const repository = await repositoryOf(withoutLineBreak(secretText(passphrase, PASSPHRASE_KEY)), origin, file);
  const validity = { now: context.now(), lifetimeSeconds: CERTIFICATE_SECONDS };
  const authority = createAuthority('capn-copy', validity);
  const { cert, key } = issueCertificate(
    authority,
    { commonName: name, usages: ['server'], altNames: [address] },
    validity,
  );
  const data = encodeSecretData({
    [RUN_KEYS.token]: randomBytes(32).toString('hex'),
    [RUN_KEYS.password]: repository.password,
    [RUN_KEYS.ca]: authority.cert,
    [RUN_KEYS.cert]: cert,
    [RUN_KEYS.key]: key,
    [FOLDER_KEY]: repository.folder,
  });
  return context.caches.secrets.remember(
    await context.host.create(SECRETS, ownedBy(owner, { metadata: { name }, data })),
  );
}

/** The Jobs and the server reach each other, and nothing else reaches either. */
function policies(run: Run, address: string): Record<'server' | 'client', NetworkPolicy> {
  const { owner, namespace } = run;
  const [matchLabels, ports] = [runLabels(owner), tcp(SERVER_PORT)];
  const toServer = [{ peer: podsIn(owner.namespace, matchLabels), ports }, ...toService([address], ports)];
  const fromJobs = [{ from: [podsIn(namespace, matchLabels)], ports }];
  return {
    server: {
      metadata: { name: serverName(owner) },
      spec: { podSelector: { matchLabels }, policyTypes: ['Ingress'], ingress: fromJobs },
    },
    client: {
      metadata: runMetadata(run, clientName(owner)),
      spec: { podSelector: { matchLabels }, policyTypes: ['Ingress', 'Egress'], egress: egressRules(toServer) },
    },
  };
}

async function serverJob(run: Run, mustExist: boolean): Promise<Job> {
  const { context, owner, settings, storage, file, origin, repair } = run;
  const name = serverName(owner);
  return buildJob(settings, {
    name,
    steps: [
      taskStep(await ownImage(context), { action: 'open', storage, file, origin, mustExist }),
      mustExist
        ? engineStep('restic', settings, PREPARE_RESTORE_SCRIPT)
        : engineStep('restic', settings, PREPARE_BACKUP_SCRIPT, repair ? '100%' : SAMPLE),
      engineStep('rclone', settings, SERVE_SCRIPT),
    ],
    mounts: { ...storageMounts(storage), run: { secret: { secretName: name } } },
    serves: { port: SERVER_PORT, labels: runLabels(owner) },
  });
}

async function start(run: Run, mustExist: boolean): Promise<JobObservation & { address: string; folder: string }> {
  const { context, owner } = run;
  const { services, policies: cache } = context.caches;
  const service = await ensureOwned(context, owner, services, {
    metadata: { name: serverName(owner) },
    // Routed before it is ready, so that the first request does not have to wait for the route.
    spec: { selector: runLabels(owner), ports: [{ port: SERVER_PORT }], publishNotReadyAddresses: true },
  });
  const address = service.spec?.clusterIP ?? '';
  const secret = await ensureCredentials(run, address);
  const { server, client } = policies(run, address);
  const shared = [RUN_KEYS.token, RUN_KEYS.password, RUN_KEYS.ca].map((key) => [key, secret.data?.[key]]);
  const data = Object.fromEntries(shared) as Secret['data'];
  const [job] = await Promise.all([
    ensureJob(context, owner, serverName(owner), () => serverJob(run, mustExist)),
    ensureOwned(context, owner, cache, server),
    ensureApplied(context, NETWORK_POLICIES, client),
    ensureApplied(context, SECRETS, { metadata: runMetadata(run, clientName(owner)), data }),
  ]);
  return { ...job, address, folder: secretText(secret, FOLDER_KEY) };
}

/** Only to save time, so nothing that goes wrong here counts yet. A claim may not be usable on two nodes at once. */
export async function startServerEarly(request: RunRequest, mustExist: boolean): Promise<void> {
  if (!request.storage.s3 || hasRun(request.context, request.owner)) return;
  await observeRun(request)
    .then((run) => start(run, mustExist))
    .catch(() => undefined);
}

const endOf = (pod: Pod | undefined, step: string): { exitCode: number; message?: string } | undefined =>
  pod?.status?.initContainerStatuses?.find(({ name }) => name === step)?.state?.terminated;

/** @param mustExist Whether a missing repository is an error. Otherwise it is made. */
export async function ensureServer(run: Run, mustExist: boolean): Promise<ServerState> {
  const { context } = run;
  try {
    const { address, folder, ...observed } = await start(run, mustExist);
    const ready = observed.pods.find(isPodReady);
    const pod = ready ?? observed.pods[0];
    const server = { address, folder, isReady: !!ready, wasDamaged: !!endOf(pod, 'restic')?.message };
    if (ready) {
      const error = lastingErrorIn(await logOf(context, ready, { container: 'rclone', tailLines: 50 }));
      return error ? { failure: `${REFUSED}: ${error}` } : { server };
    }
    const state = await stateOf(context, observed);
    if ('succeeded' in state) return { failure: 'the server for the storage has ended' };
    if ('failure' in state || isFault(state.waiting.reason) || pod?.status?.phase === 'Failed') return state;
    const age = (context.now().getTime() - Date.parse(pod?.metadata.creationTimestamp ?? '')) / 1000;
    // The check before a backup can take longer than a copy would wait.
    const lastSlowStep = mustExist && age < USUAL_START_SECONDS ? 'open' : 'restic';
    if (endOf(pod, lastSlowStep)?.exitCode === 0) return { ...state, server };
    return !mustExist && age > LONGEST_COPY_SECONDS
      ? { failure: 'the check of the storage has not ended in a day' }
      : state;
  } catch (error) {
    // Such as a quota. Its deletion is no such cause, since a namespace is made again.
    if (hasCode(error, 403, 422) && !error.message.includes('being terminated')) return { failure: error.message };
    if (error instanceof NotReadyError && isFault(error.reason)) return { failure: error.message };
    throw error;
  }
}
