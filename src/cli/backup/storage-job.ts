import { randomBytes } from 'node:crypto';
import type { BackupStorage } from '../../api/backup-storage.js';
import { isFault, type NotReady } from '../../api/conditions.js';
import { MANAGER_APP } from '../../api/names.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import type { Task, TaskDetails } from '../../backup/task.js';
import { assignedIds } from '../../controllers/assigned-ids.js';
import { buildJob, engineStep, storageMounts, taskStep } from '../../controllers/backup/job.js';
import { detailsOf, observeJob, stateOf } from '../../controllers/backup/job-runner.js';
import { readStorageSecrets } from '../../controllers/backup/storage-secrets.js';
import { sleep } from '../../kube/clock.js';
import { ifAllowed } from '../../kube/errors.js';
import { type Job, JOBS, NAMESPACES } from '../../kube/resources.js';
import type { Host } from '../host/host.js';
import { findProcess } from '../host/installation.js';
import { failureWatch } from '../waiting/phases.js';

// The storage is read by a Job, so that its keys stay on the host and it need not be reachable from here.

type StorageTask = Task & { readonly storage: BackupStorage };

const POLL_MILLISECONDS = 500;
// In case capn is killed.
const KEPT_SECONDS = 600;

async function jobFor(
  { client, namespace }: Host,
  task: StorageTask,
  script?: string,
  givenImage?: string,
): Promise<Job> {
  const [manager, controlPlanes, live] = await Promise.all([
    ifAllowed(findProcess(client, MANAGER_APP)),
    ifAllowed(client.list(NESTED_CONTROL_PLANES, { namespace })),
    ifAllowed(client.get(NAMESPACES, { name: namespace })),
  ]);
  const container = manager?.spec?.template.spec?.containers.find(({ name }) => name === 'manager');
  const image = givenImage ?? container?.image;
  if (!image) throw new Error("the manager's Deployment cannot be read: name the provider's image with --image");
  const mirror = /--image-registry[= ](\S+)/.exec(container?.args?.join(' ') ?? '')?.[1];
  const { imageRegistry = mirror, imagePullSecrets } = controlPlanes?.[0]?.spec ?? {};
  const ids = assignedIds(live);
  const settings = { imageRegistry, imagePullSecrets, runAs: ids && { hostAssigned: true, ...ids } };
  const name = `capn-${task.action}-${randomBytes(4).toString('hex')}`;
  const steps = [taskStep(image, task), ...(script ? [engineStep('restic', settings, script)] : [])];
  const { spec } = buildJob(settings, { name, steps, mounts: storageMounts(task.storage) });
  const once = { backoffLimit: 0, activeDeadlineSeconds: undefined, ttlSecondsAfterFinished: KEPT_SECONDS };
  return { metadata: { namespace, name }, spec: spec && { ...spec, ...once } };
}

/** @param script For restic to run after the task. */
export async function readStorage(
  host: Host,
  task: StorageTask,
  image?: string,
  script?: string,
): Promise<TaskDetails> {
  const { client, namespace } = host;
  await readStorageSecrets({ host: client }, namespace, task.storage);
  const created = await client.create(JOBS, await jobFor(host, task, script, image));
  const [hasLasted, start] = [failureWatch(), performance.now()];
  const isStuck = ({ reason, message }: NotReady): boolean =>
    hasLasted(
      isFault(reason) ? [{ name: 'Job', status: 'failed', reason, detail: message }] : [],
      (performance.now() - start) / 1000,
    );
  try {
    for (; ; await sleep(POLL_MILLISECONDS)) {
      const job = await client.get(JOBS, created.metadata);
      if (!job) throw new Error(`Job ${created.metadata.name} was deleted`);
      const state = await stateOf({ host: client, now: () => new Date() }, await observeJob(client, job));
      if ('succeeded' in state) return await detailsOf(client, state.succeeded, task.action);
      if ('failure' in state) throw new Error(state.failure);
      if (state.isOverdue || isStuck(state.waiting)) throw new Error(state.waiting.message);
    }
  } finally {
    await client.delete(JOBS, created);
  }
}
