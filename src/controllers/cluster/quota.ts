import { QUOTA_NAME } from '../../api/names.js';
import type { NestedClusterSpec } from '../../api/nested-cluster.js';
import { hasCode } from '../../kube/errors.js';
import { asText, parseQuantity } from '../../kube/quantity.js';
import { LIMIT_RANGES, type LimitRange, QUOTAS } from '../../kube/resources.js';
import type { Context } from '../context.js';
import { ensureApplied, removeIfPresent } from '../owned.js';
import type { Grant } from '../rights/grant.js';

type Amounts = Grant['quota'];

// The host refuses a container that states no amount for a resource under quota, and most manifests state none.
const FALLBACKS = { cpu: { request: '10m', limit: '1' }, memory: { request: '32Mi', limit: '512Mi' } } as const;

export function containerDefaults(hard: Amounts, asked: NestedClusterSpec['quota']): LimitRange['spec'] {
  const requests = { ...asked?.defaultRequests };
  const limits = { ...asked?.defaultLimits };
  for (const [name, { request, limit }] of Object.entries(FALLBACKS)) {
    if (`limits.${name}` in hard)
      limits[name] ??= parseQuantity(requests[name] ?? 0) > parseQuantity(limit) ? (requests[name] ?? limit) : limit;
    const isCounted = [name, `requests.${name}`, `limits.${name}`].some((key) => key in hard);
    if (isCounted)
      requests[name] ??=
        parseQuantity(limits[name] ?? request) < parseQuantity(request) ? (limits[name] ?? request) : request;
  }
  if (Object.keys({ ...requests, ...limits }).length === 0) return undefined;
  return { limits: [{ type: 'Container', defaultRequest: asText(requests), default: asText(limits) }] };
}

/** If the host refuses what the NestedCluster says, the bounds alone are applied, and the host's message is returned. */
export async function ensureQuota(
  context: Context,
  namespace: string,
  grant: Grant,
  asked: NestedClusterSpec['quota'],
): Promise<string | undefined> {
  const metadata = { namespace, name: QUOTA_NAME };
  const apply = async (hard: Amounts, defaults: NestedClusterSpec['quota']): Promise<void> => {
    const spec = containerDefaults(hard, defaults);
    if (spec) await ensureApplied(context, LIMIT_RANGES, { metadata, spec });
    else await removeIfPresent(context, LIMIT_RANGES, metadata);
    await ensureApplied(context, QUOTAS, { metadata, spec: { hard: asText(hard) } });
  };
  try {
    await apply(grant.quota, asked);
    return undefined;
  } catch (error) {
    if (!hasCode(error, 400, 422)) throw error;
    await apply(grant.plainQuota, undefined);
    return `spec.quota is left out, because the host refuses it: ${error.message}`;
  }
}
