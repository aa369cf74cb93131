import { ConditionType, Fault } from '../../api/conditions.js';
import { NESTED_CLUSTERS } from '../../api/nested-cluster.js';
import { sleep } from '../../kube/clock.js';
import { findCondition, isConditionTrue } from '../../kube/conditions.js';
import { ifAllowed } from '../../kube/errors.js';
import type { Host } from '../host/host.js';
import type { Source } from './source.js';

const { NetworkIsolated } = ConditionType;

// The manager tests a new tenant's isolation within this time.
const TEST_SECONDS = 45;

/** On a host that ignores NetworkPolicies, a quarantine would only look like one. Any isolated tenant shows which host this is. */
export async function requireEnforcement(
  { client, namespace }: Host,
  { cluster, infrastructure }: Source,
): Promise<void> {
  const { name } = cluster.metadata;
  const refusal = (why: string): Error =>
    new Error(
      `${why}, so the copy could act as "${name}" with its Secrets: see capn doctor ${name}. To accept that, pass --no-quarantine`,
    );
  for (let seconds = 0; ; seconds++, await sleep(1000)) {
    const all = (await ifAllowed(client.list(NESTED_CLUSTERS))) ?? (await client.list(NESTED_CLUSTERS, { namespace }));
    const own = findCondition(
      all.find(({ metadata }) => metadata.uid === infrastructure.metadata.uid),
      NetworkIsolated,
    );
    if (own?.reason === Fault.NotEnforced) throw refusal('the host does not enforce NetworkPolicies');
    if (all.some((one) => isConditionTrue(one, NetworkIsolated))) return;
    if (own || seconds === TEST_SECONDS)
      throw refusal('no isolated tenant has shown that the host enforces NetworkPolicies');
  }
}
