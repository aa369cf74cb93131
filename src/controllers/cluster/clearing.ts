import { Readable } from 'node:stream';
import { type NotReady, Progress } from '../../api/conditions.js';
import { MANAGED_LABELS, TENANT_LABEL } from '../../api/labels.js';
import { QUOTA_NAME, WORKLOAD_ACCOUNT } from '../../api/names.js';
import type { Client, DeleteOptions } from '../../kube/client.js';
import { covers } from '../../kube/covers.js';
import { hasCode } from '../../kube/errors.js';
import { groupOf, isDeleting, type KubeObject, type Resource } from '../../kube/objects.js';
import { labelSelector } from '../../kube/paths.js';
import * as core from '../../kube/resources.js';
import { kindsOfType } from '../../syncer/kinds/table.js';
import type { Context } from '../context.js';
import { removeIfPresent } from '../owned.js';
import { findKind } from './host-access.js';
import {
  commandsBinding,
  customBinding,
  containsCluster,
  podSecurityMetadata,
  syncerBinding,
} from './workload-namespace.js';

// A pod's own grace period is the tenant's to choose, and must not hold up the deletion of its Cluster.
const GRACE_SECONDS = 5;

// An API server goes through a collection one object at a time, each with a write to etcd of its own.
const DELETIONS_AT_ONCE = 16;

type Listed = KubeObject & { spec?: { nodeName?: string } };

/** Only what a deletion needs of each object, since there may be thousands. */
function listOurs(host: Client, resource: Resource, namespace: string, ours: string): Promise<Listed[]> {
  const lean = ({ metadata: { name, uid, deletionTimestamp, deletionGracePeriodSeconds }, spec }: Listed): Listed => ({
    metadata: { namespace, name, uid, deletionTimestamp, deletionGracePeriodSeconds },
    spec: { nodeName: spec?.nodeName },
  });
  return host.collect(resource, lean, { namespace, labelSelector: ours });
}

function deleteEach(host: Client, resource: Resource, objects: KubeObject[], options?: DeleteOptions): Promise<void> {
  const remove = (object: KubeObject): Promise<void> => host.delete(resource, object, options);
  return Readable.from(objects).forEach(remove, { concurrency: DELETIONS_AT_ONCE });
}

/** Deletes the tenant's objects of the kinds that must be gone before anything else is touched. Returns what is left. */
async function stopFirst({ host }: Context, namespace: string, ours: string): Promise<string[]> {
  const left: string[] = [];
  for (const { resource } of kindsOfType('to-host').filter(({ cleanup }) => cleanup === 'stop-first')) {
    const found = await listOurs(host, resource, namespace, ours);
    const slow = found.filter(
      ({ metadata }) => (metadata.deletionGracePeriodSeconds ?? Number.POSITIVE_INFINITY) > GRACE_SECONDS,
    );
    // Those with a node go first, so that their grace period passes while the others are deleted.
    slow.sort((a, b) => Number(!a.spec?.nodeName) - Number(!b.spec?.nodeName));
    await deleteEach(host, resource, slow, { gracePeriodSeconds: GRACE_SECONDS });
    // A pod that has no node, or has finished, goes at once.
    const objects = slow.length > 0 ? await listOurs(host, resource, namespace, ours) : found;
    if (objects.length > 0) left.push(`${objects.length} ${resource.plural} in Namespace ${namespace}`);
  }
  return left;
}

/** Deletes the tenant's other objects from a namespace that stays. Returns what is left. */
async function clearSynced(
  context: Context,
  namespace: string,
  ours: string,
  definitions: readonly string[],
): Promise<string[]> {
  const { host } = context;
  // A custom kind is at the version that the host serves. With no resource, it is each that the NestedCluster lists.
  const servedKinds = async (resource: Resource | undefined): Promise<Resource[]> => {
    const names = resource ? [`${resource.plural}.${groupOf(resource.apiVersion)}`] : definitions;
    return (await Promise.all(names.map((name) => findKind(context, name)))).filter((one) => typeof one !== 'string');
  };
  const left: string[] = [];
  for (const kind of kindsOfType('to-host', 'custom').filter(({ cleanup }) => cleanup === 'delete')) {
    const resources = kind.type === 'custom' ? await servedKinds(kind.resource) : [kind.resource];
    for (const resource of resources) {
      const objects = await listOurs(host, resource, namespace, ours).catch((error: unknown): KubeObject[] => {
        // With no rights to a custom kind, nothing of it was synced.
        if (kind.type !== 'custom' || !hasCode(error, 403)) throw error;
        return [];
      });
      await deleteEach(
        host,
        resource,
        objects.filter((object) => !isDeleting(object)),
      );
      if (objects.length > 0) left.push(`${objects.length} ${resource.plural} in Namespace ${namespace}`);
    }
  }
  return left;
}

async function deleteNamespace({ host }: Context, namespace: core.Namespace, ours: string): Promise<void> {
  await host.delete(core.NAMESPACES, namespace);
  // Each pod has left a Secret. The host would wait 5 s, and then delete them one at a time.
  await deleteEach(host, core.SECRETS, await listOurs(host, core.SECRETS, namespace.metadata.name, ours));
}

async function releaseNamespace(context: Context, namespace: core.Namespace): Promise<void> {
  const { name } = namespace.metadata;
  for (const binding of [customBinding, commandsBinding])
    await removeIfPresent(context, core.ROLE_BINDINGS, binding(context, name).metadata);
  await removeIfPresent(context, core.SERVICE_ACCOUNTS, { namespace: name, name: WORKLOAD_ACCOUNT });
  for (const kind of [core.QUOTAS, core.LIMIT_RANGES])
    await removeIfPresent(context, kind, { namespace: name, name: QUOTA_NAME });
  // A level that we loosened for this tenant must not outlast it.
  const { labels, annotations } = podSecurityMetadata(namespace, 'baseline');
  const metadata = { labels: { ...labels, [TENANT_LABEL]: null }, annotations };
  await context.host.patch(core.NAMESPACES, { name }, { metadata });
}

/** Removes a tenant's objects from the host, by label and without its API. Returns what is left. */
export async function clearWorkloads(
  context: Context,
  id: string,
  definitions: readonly string[],
): Promise<NotReady | undefined> {
  const { host } = context;
  const ours = labelSelector({ [TENANT_LABEL]: id });
  const left: string[] = [];
  for (const namespace of await host.list(core.NAMESPACES, { labelSelector: ours })) {
    const { name, labels } = namespace.metadata;
    // First, so that nothing is made again behind us.
    await removeIfPresent(context, core.ROLE_BINDINGS, syncerBinding(context, name, 'workloads').metadata);
    const stopping = await stopFirst(context, name, ours);
    left.push(...stopping);
    if (stopping.length > 0) continue;
    if (isDeleting(namespace) || (covers(labels, MANAGED_LABELS) && !(await containsCluster(context, name)))) {
      if (!isDeleting(namespace)) await deleteNamespace(context, namespace, ours);
      left.push(`Namespace ${name}`);
      continue;
    }
    const synced = await clearSynced(context, name, ours, definitions);
    left.push(...synced);
    if (synced.length === 0) await releaseNamespace(context, namespace);
  }
  if (left.length === 0) return undefined;
  return { reason: Progress.WaitingForDeletion, message: `Waiting for the host to remove ${left.join(', ')}` };
}
