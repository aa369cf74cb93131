import type { Client } from '../../../kube/client.js';
import type { KubeObject } from '../../../kube/objects.js';
import { fieldSelector } from '../../../kube/paths.js';
import { type Pod, resource } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { pemBlocks } from '../../../pki/pem.js';
import { unsupported } from '../../refusal.js';
import { type Filled, type ProjectedSource, sourcesOf } from './projections.js';

interface TrustBundle extends KubeObject {
  spec: { signerName?: string; trustBundle: string };
}

export const TRUST_BUNDLES = resource<TrustBundle>('certificates.k8s.io/v1', 'ClusterTrustBundle');

// As often as a kubelet rewrites a volume. Few tenants use these, so they are not worth a watch in each.
const RECHECK_MILLISECONDS = 60_000;
const MISSING_RECHECK_MILLISECONDS = 5000;

type Query = NonNullable<ProjectedSource['clusterTrustBundle']>;

// What the Secret can hold. It also bounds the memory that a tenant's bundles take, since no cache counts them.
const MOST_BYTES = 1 << 20;

async function matching(api: Client, { name, signerName, labelSelector }: Query, room: number): Promise<string[]> {
  // No selector matches nothing, and an empty one everything.
  if (!name && !labelSelector) return [];
  let length = 0;
  const pick = ({ metadata, spec }: TrustBundle): string | undefined => {
    if (!name && !matches(labelSelector, metadata.labels)) return undefined;
    length += spec.trustBundle.length;
    if (length > room) throw unsupported('A clusterTrustBundle source', "the pod's bundles come to over 1 MiB");
    return spec.trustBundle;
  };
  const fields = fieldSelector(name ? { 'metadata.name': name } : { 'spec.signerName': signerName ?? '' });
  return api.collect(TRUST_BUNDLES, pick, { fieldSelector: fields, pageSize: 8 });
}

/** Each certificate once, in one spelling and in a fixed order, so that the file changes only when they do. */
export function trustAnchors(bundles: readonly string[]): string {
  const bodies = pemBlocks(bundles.join('\n'), ['CERTIFICATE']).map((block) =>
    block.replace(/-----[A-Z ]+-----|\s/g, ''),
  );
  return [...new Set(bodies)]
    .sort()
    .map((body) => `-----BEGIN CERTIFICATE-----\n${body.replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----\n`)
    .join('');
}

/** A bundle that is required and missing gets no file, so the pod does not start, or keeps the file that it has. */
export async function fillTrustBundles(api: Client, pod: Pod, now: Date): Promise<Filled[]> {
  const filled: Filled[] = [];
  let room = MOST_BYTES;
  for (const query of sourcesOf(pod, 'clusterTrustBundle')) {
    const bundles = await matching(api, query, room);
    room -= bundles.join('').length;
    const problem = query.name
      ? `ClusterTrustBundle ${query.name} does not exist`
      : `No ClusterTrustBundle of the signer ${query.signerName} matches the volume's labelSelector`;
    filled.push(
      bundles.length > 0 || query.optional
        ? { files: { [query.key]: trustAnchors(bundles) }, due: new Date(now.getTime() + RECHECK_MILLISECONDS) }
        : { files: {}, problem, due: new Date(now.getTime() + MISSING_RECHECK_MILLISECONDS) },
    );
  }
  return filled;
}
