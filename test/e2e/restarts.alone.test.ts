import { beforeAll, expect, test } from '@jest/globals';
import { TEMPLATE_ANNOTATION } from '../../src/api/labels.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { timestamp } from '../../src/kube/clock.js';
import { CONFIG_MAPS, DEPLOYMENTS, LEASES, PODS } from '../../src/kube/resources.js';
import { expectWorking, podLives } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, read } from '../support/host.js';
import { createOddTenant, expectQuiet, ODD_FLAGS, ODD_URL } from '../support/quiet.js';
import { useLab } from '../support/suite.js';
import { patchControlPlane, podsOf, type Tenant, untilCondition, untilSettled } from '../support/tenant.js';

const newNamespace = useLab('restarts');
let tenant: Tenant;

beforeAll(async () => {
  tenant = await createOddTenant(await newNamespace());
});

test("a flag's value reaches the process as it was written", async () => {
  expect(JSON.parse(await tenant.client.text('/.well-known/openid-configuration')).jwks_uri).toBe(ODD_URL);
});

test('a settled cluster causes no write and no restart, even when the manager restarts', () => expectQuiet(tenant, 3));

test.each([
  ['its predecessor', undefined],
  ["another pod that runs, as a clone's original does", 'etcd'],
] as const)('a new controller manager does not wait out the Lease of %s', async (_, other) => {
  await expectWorking(tenant);
  const name = { namespace: 'kube-system', name: 'kube-controller-manager' };
  const before = await read(LEASES, name, tenant.client);
  for (const { metadata } of other ? await podsOf(tenant, other) : [])
    await tenant.client.patch(LEASES, name, { spec: { holderIdentity: `${metadata.name}_0` } });
  for (const pod of await podsOf(tenant, 'controller-manager')) await host.delete(PODS, pod);
  const after = await eventually(async () => {
    const [pod] = await podsOf(tenant, 'controller-manager');
    const lease = await read(LEASES, name, tenant.client);
    expect(lease.spec?.holderIdentity).toMatch(`${pod?.metadata.name}_`);
    return lease;
  }, 120);
  // A Lease that had lapsed would have been taken over, and so be the same object.
  expect(after.metadata.uid).not.toBe(before.metadata.uid);
  await untilSettled(tenant);
});

test('a change of flags, resources, volumes or placement reaches the pods that it is for', async () => {
  const [etcd] = await podsOf(tenant, 'etcd');
  const policy = JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level: 'None' }] });
  await host.create(CONFIG_MAPS, { metadata: { namespace: tenant.namespace, name: 'audit' }, data: { policy } });
  const nodeSelector = { 'kubernetes.io/os': 'linux' };
  await patchControlPlane(tenant, {
    apiServer: {
      // The API server does not start unless it finds this file.
      extraArgs: [
        ...ODD_FLAGS,
        { name: 'audit-policy-file', value: '/audit/policy' },
        { name: 'audit-log-path', value: '-' },
      ],
      extraVolumes: [{ name: 'audit', mountPath: '/audit', configMap: { name: 'audit' } }],
    },
    controllerManager: { resources: { limits: { memory: '1Gi' } }, placement: { nodeSelector } },
  });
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
  const deployment = { namespace: tenant.namespace, name: 'odd-apiserver' };
  await host.patch(DEPLOYMENTS, deployment, { metadata: { annotations: { [TEMPLATE_ANNOTATION]: 'older' } } });
  const held = { status: 'False', message: /odd-apiserver.*spec\.rollout\.after/ } as const;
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
