import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { covers } from '../../../kube/covers.js';
import { hasCode } from '../../../kube/errors.js';
import { NETWORK_POLICIES, type NetworkPolicy, SERVICES } from '../../../kube/resources.js';
import { hostName, originOf } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import { forEachOnHost, type WithdrawalScope } from '../../withdrawal/scope.js';
import * as isolation from './isolation.js';
import { narrowedPolicy } from './narrow.js';

async function publishedServices(scope: WithdrawalScope): Promise<isolation.PublishedService[]> {
  const published: isolation.PublishedService[] = [];
  await forEachOnHost(scope, SERVICES, (service) => published.push(...isolation.publishedBy([service])));
  return published;
}

/** Brings the provider's own policies up to date. Where isolation has been turned off, the sync removes them. */
export async function updateDefaultPolicies(scope: WithdrawalScope): Promise<void> {
  const { host, hostScope, settings } = scope;
  if (!settings.network.isolated) return;
  const live = new Map<string, NetworkPolicy>();
  await forEachOnHost(scope, NETWORK_POLICIES, (one) => originOf(one).length === 0 && live.set(one.metadata.name, one));
  for (const policy of isolation.isolationPolicies(hostScope, settings, await publishedServices(scope))) {
    const held = live.get(policy.metadata.name);
    live.delete(policy.metadata.name);
    if (!covers(held, policy) || !covers(policy.spec, held?.spec)) await host.apply(NETWORK_POLICIES, policy);
  }
  for (const [name, policy] of live)
    if (name.startsWith(isolation.PUBLISHED_PREFIX)) await host.delete(NETWORK_POLICIES, policy, { ifUnchanged: true });
}

async function narrowCopy({ host, settings }: WithdrawalScope, copy: NetworkPolicy): Promise<void> {
  const metadata = {
    resourceVersion: copy.metadata.resourceVersion,
    // Without its digest, the sync writes the whole policy again when it next runs.
    annotations: { ...isolation.allowRulesAnnotation(settings), [APPLIED_ANNOTATION]: null },
  };
  try {
    await host.patch(NETWORK_POLICIES, copy.metadata, { metadata, spec: narrowedPolicy(copy, settings) });
  } catch (error) {
    if (!(error instanceof Refusal) && !hasCode(error, 400, 403, 413, 422)) throw error;
    // Its pods stay isolated, by their labels.
    await host.delete(NETWORK_POLICIES, copy, { ifUnchanged: true });
  }
}

/** Cuts the copies of the tenant's policies down to what is still allowed. */
export async function narrowTenantPolicies(scope: WithdrawalScope): Promise<void> {
  let published: Promise<isolation.PublishedService[]> | undefined;
  await forEachOnHost(scope, NETWORK_POLICIES, async (copy) => {
    const [origin] = originOf(copy);
    if (!origin) return;
    if (copy.metadata.name === hostName(origin)) {
      if (isolation.hasOutdatedAllowRules(copy, scope.settings)) await narrowCopy(scope, copy);
      return;
    }
    // A further copy admits outsiders to one Service, which may have lost its external address.
    const services = await (published ??= publishedServices(scope));
    if (!services.some(({ name }) => hostName(origin, name) === copy.metadata.name))
      await scope.host.delete(NETWORK_POLICIES, copy, { ifUnchanged: true });
  });
}
