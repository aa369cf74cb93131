import type { Cluster } from '../../../api/cluster-api.js';
import { Fault, Notice, type NotReady } from '../../../api/conditions.js';
import { ifFound } from '../../../kube/errors.js';
import { SERVICE_CIDRS } from '../../../kube/resources.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';

/** The host's Service ranges, which every tenant shares so that a Service can have one address on both sides. */
export async function hostServiceRanges({ host, settings }: Context): Promise<string[]> {
  if (settings.serviceCidr) return settings.serviceCidr.split(',');
  const published = await ifFound(host.get(SERVICE_CIDRS, { name: 'kubernetes' }));
  if (published?.spec?.cidrs) return published.spec.cidrs;
  const message =
    "The host does not publish its Service range, as is usual before Kubernetes 1.33: give it in the manager's --service-cidr (CAPN_SERVICE_CIDR for clusterctl)";
  throw new NotReadyError(Fault.InvalidSetting, message);
}

export function whyRangesIgnored(cluster: Cluster, ranges: readonly string[]): NotReady | undefined {
  const asked = cluster.spec?.clusterNetwork?.services?.cidrBlocks?.join(', ');
  const used = ranges.join(', ');
  if (!asked || asked === used) return undefined;
  const message = `The Cluster's spec.clusterNetwork.services (${asked}) is ignored: a tenant uses the host's range, ${used}`;
  return { reason: Notice.Ignored, message };
}
