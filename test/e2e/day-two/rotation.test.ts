import { X509Certificate } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { apiServerUrl } from '../../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { Client } from '../../../src/kube/client.js';
import { secretText } from '../../../src/kube/objects.js';
import { CONFIG_MAPS, PODS, SECRETS } from '../../../src/kube/resources.js';
import { Http2Transport } from '../../../src/kube/transport.js';
import { capn } from '../../support/capn.js';
import { expectWorking } from '../../support/checks.js';
import { etcdctl } from '../../support/etcd.js';
import { eventually } from '../../support/eventually.js';
import { expectUsableFromPod } from '../../support/from-a-pod.js';
import { isReady, managerMetrics, read } from '../../support/host.js';
import { runbook } from '../../support/runbook.js';
import { useLab } from '../../support/suite.js';
import { connectTenant, createTenant, podsOf, secretOf, type Tenant, untilAvailable } from '../../support/tenant.js';
import { withoutOutage } from '../../support/writer.js';
import { podSpec } from '../workloads/manifests.js';

const newNamespace = useLab('rotation');
let tenant: Tenant;

beforeAll(async () => {
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
});

const authority = async () => secretText(await secretOf(tenant, 'ca'), 'tls.crt');
const keysInUse = async () =>
  new Set((await etcdctl(tenant, 'get', '--prefix', '/registry/secrets/')).match(/k8s:enc:secretbox:v1:[^:]+/g));

test('expiry is in the status and the metrics', async () => {
  const { status } = await read(NESTED_CONTROL_PLANES, tenant);
  const end = Date.parse(new X509Certificate(await authority()).validTo);
  expect(Date.parse(status?.authoritiesExpireAt ?? '')).toBe(end);
  const leaf = Date.parse(status?.certificatesExpireAt ?? '');
  expect(Math.round((leaf - Date.now()) / 86_400_000)).toBe(365);
  const labels = `namespace="${tenant.namespace}",cluster="demo",kind="leaf"`;
  expect(await managerMetrics()).toContain(
    `capn_tenant_certificate_expiry_timestamp_seconds{${labels}} ${leaf / 1000}\n`,
  );
});

test('Secrets are encrypted from the start, and a rotation leaves none under the old key', async () => {
  await tenant.client.create(SECRETS, {
    metadata: { namespace: 'default', name: 'old' },
    immutable: true,
    data: { text: btoa('in the clear') },
  });
  expect(await etcdctl(tenant, 'get', '/registry/secrets/default/old')).not.toContain('in the clear');
  const [before = ''] = await keysInUse();
  await withoutOutage(tenant, () => runbook('how-to/rotation', 'The encryption key', tenant.namespace));
  const after = [...(await keysInUse())];
  expect(after).toHaveLength(1);
  expect(after).not.toContain(before);
  expect(
    Object.values((await secretOf(tenant, 'encryption')).data ?? {})
      .map(atob)
      .join(),
  ).not.toContain(before.split(':').at(-1));
  expect(secretText(await read(SECRETS, { namespace: 'default', name: 'old' }, tenant.client), 'text')).toBe(
    'in the clear',
  );
});

test('a new CA voids old client certificates, and what read the old CA once still reaches the API', async () => {
  const pod = { namespace: 'default', name: 'bystander' };
  await tenant.client.create(PODS, { metadata: pod, spec: podSpec() });
  await eventually(async () => expect(isReady(await read(PODS, pod, tenant.client))).toBe(true), 120);
  await tenant.kubectl(['create', 'rolebinding', 'writer', '--clusterrole=edit', '--serviceaccount=default:default']);
  const mounted = (file: string) =>
    tenant.kubectl(['exec', pod.name, '--', 'cat', `/var/run/secrets/kubernetes.io/serviceaccount/${file}`]);
  const credentials = {
    tls: { ca: await mounted('ca.crt') },
    headers: { authorization: `Bearer ${await mounted('token')}` },
  };
  const endpoint = { server: apiServerUrl('demo', tenant.namespace), credentials: () => Promise.resolve(credentials) };
  const client = new Client(new Http2Transport(endpoint), 'pod');
  const [before, [etcd]] = [await authority(), await podsOf(tenant, 'etcd')];

  await withoutOutage({ ...tenant, client }, () =>
    runbook('how-to/rotation', 'The cluster CA', tenant.namespace),
  ).finally(() => client.close());

  const after = await authority();
  expect(after).not.toContain(before);
  await expect(tenant.client.list(PODS)).rejects.toThrow(/Unauthorized/);
  tenant = await connectTenant(tenant);
  await untilAvailable(tenant);
  await expectWorking(tenant);
  await expectUsableFromPod(tenant, await newNamespace());
  await eventually(async () => expect(await mounted('ca.crt')).toBe(after), 120);
  expect((await read(CONFIG_MAPS, { namespace: 'default', name: 'kube-root-ca.crt' }, tenant.client)).data).toEqual({
    'ca.crt': after,
  });
  expect((await read(PODS, pod, tenant.client)).status?.containerStatuses).toMatchObject([
    { restartCount: 0, ready: true },
  ]);
  expect(await podsOf(tenant, 'etcd')).toMatchObject([{ metadata: { uid: etcd?.metadata.uid } }]);
  expect(
    await capn([
      'connect',
      'demo',
      '-n',
      tenant.namespace,
      '--user=ada',
      '--role=view',
      '--',
      'kubectl',
      'get',
      'pods',
      '-o=name',
    ]),
  ).toBe('pod/bystander\n');
});
