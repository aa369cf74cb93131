import { CLUSTER_SECRET_TYPE } from '../../api/cluster-api.js';
import { ConditionType, Progress } from '../../api/conditions.js';
import { bootstrapSecretName, nodeName } from '../../api/names.js';
import { NESTED_BOOTSTRAP_CONFIGS, type NestedBootstrapConfig } from '../../api/nested-bootstrap-config.js';
import { type Controller, retryAfter } from '../../kube/controller.js';
import { encodeSecretData, type KubeObject, namesOf, type ObjectName, secretText } from '../../kube/objects.js';
import { buildKubeconfig, readKubeconfigClient } from '../../pki/kubeconfig.js';
import { labelledCluster, ofCluster, referredTo, referrers } from '../caches.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { nodeProfile } from '../identities.js';
import type { Lifecycle, ReconcileOutcome, ReconcileScope } from '../lifecycle.js';
import { applyOver, findOwned, ownerFor } from '../owned.js';
import { keepOrIssue } from '../renewal.js';
import { findTenant, initializedControlPlane } from '../tenant.js';

export function bootstrapLifecycle(context: Context): Lifecycle<NestedBootstrapConfig> {
  return { informer: context.caches.bootstrapConfigs, summary: ConditionType.Ready, reconcile };
}

export function watchForBootstrapConfigs({ caches }: Context, controller: Controller): void {
  const configs = (cluster: ObjectName | undefined): ObjectName[] =>
    namesOf(ofCluster(caches.bootstrapConfigs, cluster));
  const owningConfig = ({ metadata }: KubeObject): ObjectName[] =>
    (metadata.ownerReferences ?? [])
      .filter(({ kind }) => kind === NESTED_BOOTSTRAP_CONFIGS.kind)
      .map(({ name }) => ({ namespace: metadata.namespace, name }));
  controller
    .watch(caches.machines, (machine) =>
      referredTo(machine, machine.spec.bootstrap.configRef, NESTED_BOOTSTRAP_CONFIGS),
    )
    .watch(caches.clusters, ({ metadata }) => configs(metadata))
    .watch(caches.controlPlanes, (controlPlane) => configs(labelledCluster(controlPlane)))
    .watch(caches.secrets, owningConfig);
}

async function reconcile(
  scope: ReconcileScope<NestedBootstrapConfig>,
): Promise<ReconcileOutcome<NestedBootstrapConfig>> {
  const { context, object: config, cluster, conditions } = scope;
  const [machine] = referrers(context.caches.machines, config);
  if (!machine) throw new NotReadyError(Progress.WaitingForMachine, 'No Machine refers to this NestedBootstrapConfig');
  const { certificates } = initializedControlPlane(context, cluster).spec;
  const { server, authority } = await findTenant(context, cluster);

  const { secrets } = context.caches;
  const owner = ownerFor(NESTED_BOOTSTRAP_CONFIGS, config, cluster.metadata.name);
  const name = bootstrapSecretName(config.metadata.name);
  const live = await findOwned(context, owner, secrets, name);
  const profile = nodeProfile(nodeName(machine.metadata.name));
  const current = readKubeconfigClient(secretText(live, 'value'));
  const client = keepOrIssue(current, authority, profile, context.now(), certificates?.lifetimeSeconds);
  const value = buildKubeconfig({
    userName: profile.commonName,
    caCert: authority.cert,
    client,
    contexts: [{ name: owner.cluster, server }],
  });
  const secret = { metadata: { name }, type: CLUSTER_SECRET_TYPE, data: encodeSecretData({ value }) };
  await applyOver(context, owner, secrets, live, secret);

  conditions.set(ConditionType.Ready);
  return {
    status: { dataSecretName: name, initialization: { dataSecretCreated: true } },
    result: retryAfter(client.renewAt.getTime() - context.now().getTime()),
  };
}
