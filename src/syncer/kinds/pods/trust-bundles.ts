import type { Client } from '../../../kube/client.js';
import type { KubeObject } from '../../../kube/objects.js';
import { type Pod, resource } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { pemBlocks } from '../../../pki/pem.js';
import { type Filled, type ProjectedSource, sourcesOf } from './projections.js';

interface TrustBundle extends KubeObject {
  spec: { signerName?: string; trustBundle: string };
}

export const TRUST_BUNDLES = resource<TrustBundle>('certificates.k8s.io/v1', 'ClusterTrustBundle');

// As often as a kubelet rewrites a volume. Few tenants use these, so they are not worth a watch in each.
const RECHECK_MILLISECONDS = 60_000;
const MISSING_RECHECK_MILLISECONDS = 5000;

type Query = NonNullable<ProjectedSource['clusterTrustBundle']>;

async function matching(api: Client, { name, signerName, labelSelector }: Query): Promise<TrustBundle[]> {
  if (name) return [(await api.get(TRUST_BUNDLES, { name })) ?? []].flat();
  // No selector matches nothing, and an empty one everything.
  if (!labelSelector) return [];
  const all = await api.list(TRUST_BUNDLES, { fieldSelector: `spec.signerName=${signerName}` });
  return all.filter(({ metadata }) => matches(labelSelector, metadata.labels));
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
  for (const query of sourcesOf(pod, 'clusterTrustBundle')) {
    const bundles = (await matching(api, query)).map(({ spec }) => spec.trustBundle);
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
