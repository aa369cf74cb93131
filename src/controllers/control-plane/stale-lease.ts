import { componentLabels } from '../../api/labels.js';
import { apiServerUrl } from '../../api/names.js';
import { isFinished } from '../../kube/pods.js';
import { LEASES, PODS } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';
import type { KeyPair } from '../../pki/certificate.js';
import type { Context } from '../context.js';
import { withTenant } from '../tenant.js';
import type { Blueprint } from './blueprint.js';
import { podsOf } from './workloads.js';

/** A new controller manager or scheduler would otherwise wait out the Lease of one whose pod is gone. */
export async function clearStaleLease(
  context: Context,
  blueprint: Blueprint,
  authority: KeyPair,
  component: 'controller-manager' | 'scheduler',
): Promise<void> {
  const { cluster, namespace } = blueprint;
  await withTenant(context, { server: apiServerUrl(cluster, namespace), authority }, async (tenant) => {
    const lease = await tenant.get(LEASES, { namespace: 'kube-system', name: `kube-${component}` });
    const [hostname] = lease?.spec?.holderIdentity?.split('_') ?? [];
    if (!lease || !hostname || !/^[-a-z0-9]{1,63}$/.test(hostname)) return;
    if (podsOf(context, blueprint, component).some(({ metadata }) => metadata.name === hostname)) return;
    // The cache may not have seen the holder yet.
    const holder = await context.host.get(PODS, { namespace, name: hostname });
    // A clone's data names a pod of its original, which may well be running.
    const isOwn = matches({ matchLabels: componentLabels(cluster, component) }, holder?.metadata.labels);
    if (holder && isOwn && !isFinished(holder)) return;
    await tenant.delete(LEASES, lease, { ifUnchanged: true });
  });
}
