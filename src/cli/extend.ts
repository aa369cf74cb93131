import { LONGEST_LIFETIME_SECONDS } from '../api/lifetime.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../api/nested-cluster.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../api/nested-cluster-claim.js';
import { sleep } from '../kube/clock.js';
import { ifAllowed, isConflict } from '../kube/errors.js';
import { isDeleting, type Resource } from '../kube/objects.js';
import type { Host } from './host/host.js';
import { printable } from './output.js';
import { claimMeant } from './tenant/claims.js';
import { findTenant, findTenantIfExists } from './tenant/find.js';

type Mortal = NestedCluster | NestedClusterClaim;

const CONFIRMATION_MILLISECONDS = 15_000;
const CONFLICT_TRIES = 5;

/** Returns the end that the spec then asks for. A lifetime that has ended, but was held, is extended from now. */
async function addTime(
  { client }: Host,
  kind: Resource<Mortal>,
  { metadata }: Mortal,
  seconds: number,
): Promise<number> {
  for (let tries = 1; ; tries++) {
    const live = await client.get(kind, metadata);
    if (!live || isDeleting(live)) throw new Error(`it is too late: ${kind.kind} ${metadata.name} has been deleted`);
    const since = Date.parse(live.status?.lifetime?.since ?? '') || Date.now();
    const { seconds: base = 0, extensionSeconds: earlier = 0 } = live.spec?.lifetime ?? {};
    const passed = Math.ceil((Date.now() - since) / 1000) - base;
    const extensionSeconds = Math.min(Math.max(earlier, passed) + seconds, LONGEST_LIFETIME_SECONDS);
    const patch = {
      metadata: { resourceVersion: live.metadata.resourceVersion },
      spec: { lifetime: { extensionSeconds } },
    };
    try {
      await client.patch(kind, metadata, patch);
      return since + 1000 * (base + extensionSeconds);
    } catch (error) {
      if (!isConflict(error) || tries === CONFLICT_TRIES) throw error;
    }
  }
}

async function extendOne(host: Host, kind: Resource<Mortal>, object: Mortal, seconds: number): Promise<string> {
  const { lifetime } = object.status ?? {};
  // Only an allowance gives a lifetime that the spec lacks.
  const base = object.spec?.lifetime?.seconds;
  if (!base) throw new Error(`${printable(lifetime?.message ?? '')}. It ends at ${lifetime?.expiresAt}`);
  const wanted = await addTime(host, kind, object, seconds);
  for (const deadline = performance.now() + CONFIRMATION_MILLISECONDS; performance.now() < deadline; await sleep(100)) {
    const {
      since = '',
      expiresAt = '',
      message,
    } = (await host.client.get(kind, object.metadata))?.status?.lifetime ?? {};
    if (Date.parse(expiresAt) >= wanted) return expiresAt;
    if (!message?.includes('allowances')) continue;
    // Or the rest would come into effect unasked when an allowance is raised.
    const granted = (Date.parse(expiresAt) - Date.parse(since)) / 1000 - base;
    await host.client.patch(kind, object.metadata, { spec: { lifetime: { extensionSeconds: Math.max(granted, 0) } } });
    throw new Error(`${printable(message)}. It ends at ${expiresAt}`);
  }
  throw new Error('the extension is stored, but the manager has not confirmed it: see capn doctor');
}

export async function extend(host: Host, name: string, seconds: number): Promise<void> {
  const claim = await claimMeant(host, name);
  const ends: string[] = [];
  if (claim && !claim.status?.boundAt)
    throw new Error(`claim "${name}" has no Cluster yet, so its lifetime has not begun`);
  const tenant = claim
    ? await ifAllowed(findTenantIfExists(host, claim.spec.clusterName ?? ''))
    : await findTenant(host, name);
  const infrastructure = tenant?.infrastructure;
  // A pool's template can give a claimed Cluster a lifetime of its own.
  if (infrastructure?.status?.lifetime) {
    const extending = extendOne(host, NESTED_CLUSTERS, infrastructure, seconds);
    const end = await (claim ? ifAllowed(extending) : extending);
    if (!end)
      throw new Error(
        `the Cluster has a lifetime of its own until ${infrastructure.status.lifetime.expiresAt}, which only its owner can extend`,
      );
    ends.push(end);
  }
  if (claim?.status?.lifetime) ends.push(await extendOne(host, NESTED_CLUSTER_CLAIMS, claim, seconds));
  const [first] = ends.sort();
  if (!first) throw new Error(`${name} has no lifetime running, so there is nothing to extend`);
  process.stdout.write(`${name} now ends at ${first}\n`);
}
