import { beforeAll, describe, expect, test } from '@jest/globals';
import { TEMPLATE_ANNOTATION } from '../../../../src/api/labels.js';
import { NESTED_CLUSTERS } from '../../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../../src/api/nested-control-plane.js';
import { timestamp } from '../../../../src/kube/clock.js';
import { encodeSecretData } from '../../../../src/kube/objects.js';
import { DEPLOYMENTS, SECRETS } from '../../../../src/kube/resources.js';
import { expectWorking, podLives } from '../../../support/checks.js';
import { allow, host } from '../../../support/host.js';
import { expectQuiet, ODD_FLAGS } from '../../../support/quiet.js';
import { patchControlPlane, podsOf, type Tenant, untilCondition, untilSettled } from '../../../support/tenant.js';

/** The tenant is `demo`, with `ODD_SETTINGS`. */
export function restarts(current: () => Tenant): void {
  describe('restarts', () => {
    let tenant: Tenant;
    let namespace: string;
    beforeAll(() => {
      tenant = current();
      namespace = tenant.namespace;
    });

    test('a settled cluster causes no write and no restart, even when the manager restarts', async () => {
      await untilSettled(tenant);
      // The last condition to arrive. This host enforces no NetworkPolicy.
      await untilCondition(NESTED_CLUSTERS, tenant, 'NetworkIsolated', { reason: 'NotEnforced' });
      await expectQuiet(tenant, 3);
    });

    test('a change of flags, resources, volumes or placement reaches the pods that it is for', async () => {
      const [etcd] = await podsOf(tenant, 'etcd');
      const policy = JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level: 'None' }] });
      await host.create(SECRETS, { metadata: { namespace, name: 'audit' }, data: encodeSecretData({ policy }) });
      await allow(namespace, { controlPlane: { secrets: ['audit'] } });
      const nodeSelector = { 'kubernetes.io/os': 'linux' };
      await patchControlPlane(tenant, {
        apiServer: {
          // The API server does not start unless it finds this file.
          extraArgs: [
            ...ODD_FLAGS,
            { name: 'audit-policy-file', value: '/audit/policy' },
            { name: 'audit-log-path', value: '-' },
          ],
          extraVolumes: [{ name: 'audit', mountPath: '/audit', secret: { secretName: 'audit' } }],
        },
        controllerManager: { resources: { limits: { memory: '1Gi' } }, placement: { nodeSelector } },
      });
      await untilCondition(NESTED_CONTROL_PLANES, tenant, 'SettingsAllowed');
      await untilSettled(tenant);
      const args = expect.arrayContaining(['--audit-policy-file=/audit/policy']);
      expect(await podsOf(tenant, 'apiserver')).toMatchObject([{ spec: { containers: [{ args }] } }]);
      expect(await podsOf(tenant, 'controller-manager')).toMatchObject([
        { spec: { nodeSelector, containers: [{ resources: { limits: { memory: '1Gi' } } }] } },
      ]);
      expect(await podsOf(tenant, 'etcd')).toMatchObject([{ metadata: { uid: etcd?.metadata.uid } }]);
    });

    test("an older provider's pods stay, and are reported, until a rollout is due", async () => {
      const before = await podLives(tenant);
      const deployment = { namespace, name: 'demo-apiserver' };
      await host.patch(DEPLOYMENTS, deployment, { metadata: { annotations: { [TEMPLATE_ANNOTATION]: 'older' } } });
      const held = { status: 'False', message: /demo-apiserver.*spec\.rollout\.after/ } as const;
      await untilCondition(NESTED_CONTROL_PLANES, tenant, 'UpToDate', held);

      await patchControlPlane(tenant, { rollout: { after: '2999-01-01T00:00:00Z' } });
      await untilCondition(NESTED_CONTROL_PLANES, tenant, 'UpToDate', held);
      await untilSettled(tenant);
      expect(await podLives(tenant)).toEqual(before);

      await patchControlPlane(tenant, { rollout: { after: timestamp(new Date()) } });
      await untilSettled(tenant);
      await untilCondition(NESTED_CONTROL_PLANES, tenant, 'UpToDate');
      const uids = (await podsOf(tenant)).map(({ metadata }) => metadata.uid ?? '');
      expect(uids.filter((uid) => before.join().includes(uid))).toEqual([]);
      await expectWorking(tenant);
    });
  });
}
