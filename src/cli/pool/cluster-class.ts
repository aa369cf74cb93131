import { CLUSTER_CLASSES, type ClusterClass } from '../../api/cluster-api.js';
import { findCondition, isConditionTrue } from '../../kube/conditions.js';
import { isConflict } from '../../kube/errors.js';
import { processChecks } from '../checks/processes.js';
import { resourceOf } from '../create/create.js';
import type { Manifest } from '../create/template.js';
import type { Host } from '../host/host.js';
import { terminalOf } from '../output.js';
import { awaitPhases, TerminalError } from '../waiting/phases.js';

/** A class that exists is never changed, since that would change the Clusters that were made from it. */
export async function ensureClass(
  { client, namespace }: Host,
  name: string,
  manifests: readonly Manifest[],
): Promise<void> {
  if (await client.get(CLUSTER_CLASSES, { namespace, name })) return;
  const own = manifests.at(-1);
  if (!own) throw new Error(`there is no ClusterClass "${name}" in namespace "${namespace}"`);
  // First, so that a host which refuses it is not left with its templates.
  await client.create(CLUSTER_CLASSES, own, { dryRun: true });
  for (const manifest of manifests) {
    await client.create(manifest === own ? CLUSTER_CLASSES : resourceOf(manifest), manifest).catch((error: unknown) => {
      if (!isConflict(error)) throw error;
    });
  }
  process.stdout.write(`Created ClusterClass ${name} in namespace ${namespace}\n`);
}

function waitingFor(clusterClass: ClusterClass): string {
  if (isConditionTrue(clusterClass, 'Paused')) return 'it is paused';
  if (findCondition(clusterClass, 'RefVersionsUpToDate')?.status === 'Unknown')
    return "Cluster API cannot read one of its templates: check that each exists, or see Cluster API's log";
  return findCondition(clusterClass, 'VariablesReady')?.message || 'Cluster API has not read it yet';
}

/** Until Cluster API has reconciled a class, its webhook accepts any variables in a Cluster of that class. */
export function awaitClass({ client, namespace }: Host, name: string, timeoutSeconds: number): Promise<void> {
  return awaitPhases({
    observe: async () => {
      const live = await client.get(CLUSTER_CLASSES, { namespace, name });
      if (!live) throw new TerminalError(`ClusterClass ${name} was deleted`);
      const isCurrent = live.status?.observedGeneration === live.metadata.generation;
      const done = isCurrent && isConditionTrue(live, 'VariablesReady');
      return [{ name: `ClusterClass ${name} ready`, done, detail: waitingFor(live) }];
    },
    diagnose: () => processChecks(client),
    terminal: terminalOf(process.stdout),
    timeoutSeconds,
    afterFailure: 'The pool was not created.',
  });
}
