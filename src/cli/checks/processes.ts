import { isFault } from '../../api/conditions.js';
import { MANAGER_APP, SYNCER_NAME } from '../../api/names.js';
import { diagnose } from '../../controllers/diagnosis.js';
import type { Client } from '../../kube/client.js';
import { latestWarning } from '../../kube/events.js';
import { type Deployment, PODS } from '../../kube/resources.js';
import { findCore, findProcess } from '../host/installation.js';
import { attempt, type Check, failed, ok, waiting, warning } from './check.js';

async function deploymentCheck(client: Client, name: string, workload: Deployment | undefined): Promise<Check> {
  if (!workload) return failed(name, 'it is not installed', 'capn install --image IMAGE', 'NotInstalled');
  const { metadata, spec, status } = workload;
  const target = `-n ${metadata.namespace} deployment/${metadata.name}`;
  if (spec?.replicas === 0) {
    return failed(
      name,
      `Deployment ${metadata.name} is scaled to 0`,
      `kubectl scale ${target} --replicas=1`,
      'Stopped',
    );
  }
  const selector = spec?.selector.matchLabels ?? {};
  const pods = await client.list(PODS, { namespace: metadata.namespace, labelSelector: selector });
  const problem = await diagnose({
    workload,
    pods: pods.filter((pod) => pod.status?.phase !== 'Failed'),
    now: new Date(),
    warning: (about) => latestWarning(client, about),
  });
  const running = ok(name, `runs ${spec?.template.spec?.containers[0]?.image}`);
  if (!problem) return running;
  const { reason, message } = problem;
  if (!isFault(reason)) return status?.readyReplicas ? running : waiting(name, message);
  const fix =
    reason === 'ImagePullFailed'
      ? 'Push the image where the host can pull it. On kind: kind load docker-image IMAGE'
      : `kubectl describe ${target}; kubectl logs ${target}`;
  // An older pod that still serves keeps tenants going.
  return status?.readyReplicas ? warning(name, message, fix) : failed(name, message, fix, reason);
}

/** The three Deployments that every tenant depends on. */
export async function processChecks(client: Client): Promise<Check[]> {
  const check = (name: string, found: Promise<Deployment | undefined>): Promise<Check[]> =>
    attempt(name, async () => deploymentCheck(client, name, await found));
  const checks = await Promise.all([
    check('Cluster API', findCore(client)),
    check('Manager', findProcess(client, MANAGER_APP)),
    check('Syncer', findProcess(client, SYNCER_NAME)),
  ]);
  return checks.flat();
}
