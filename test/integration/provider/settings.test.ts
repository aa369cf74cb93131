import { createSign, generateKeyPairSync, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { MACHINE_LABEL } from '../../../src/api/labels.js';
import { apiServerUrl } from '../../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { CLAIMS, NODES, SECRETS } from '../../../src/kube/resources.js';
import { secretText } from '../../../src/kube/objects.js';
import { createAuthority, issueCertificate } from '../../../src/pki/certificate.js';
import { expectNothingLeft, expectWorking, hasMark, leaveMark } from '../../support/checks.js';
import { claimOf, etcdctl, wipeVolume } from '../../support/etcd.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, managerMetrics, read } from '../../support/host.js';
import { logFile } from '../../support/in-process/container.js';
import { useProvider } from '../../support/in-process/provider.js';
import { runbook } from '../../support/runbook.js';
import { kubectl } from '../../support/shell.js';
import { TEST_ADDRESS } from '../../support/site.js';
import {
  applyCluster,
  connectTenant,
  createTenant,
  deleteCluster,
  patchControlPlane,
  podsOf,
  saveFile,
  secretOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilSettled,
} from '../../support/tenant.js';
import { expectKept, underWrites, withoutOutage } from '../../support/writer.js';

const validity = { now: new Date(), lifetimeSeconds: 7200 };
const authority = createAuthority('login', validity);
const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const issuer = () => `https://${TEST_ADDRESS}:${(login.address() as AddressInfo).port}`;
const login = createServer(
  issueCertificate(authority, { commonName: 'login', usages: ['server'], altNames: [TEST_ADDRESS] }, validity),
  (request, response) => {
    const keys = [{ ...publicKey.export({ format: 'jwk' }), alg: 'RS256', use: 'sig' }];
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify(request.url === '/keys' ? { keys } : { issuer: issuer(), jwks_uri: `${issuer()}/keys` }),
    );
  },
);

const provider = useProvider();
let tenant: Tenant;
let earlierToken: string;

function idToken(claims: object): string {
  const parts = [
    { alg: 'RS256' },
    { iss: issuer(), aud: 'kubernetes', exp: Date.now() / 1000 + 600, sub: 'ada', team: 'a', ...claims },
  ];
  const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${text}.${createSign('sha256').update(text).sign(privateKey, 'base64url')}`;
}

async function whoIs(token: string): Promise<object> {
  const ca = saveFile(secretText(await secretOf(tenant, 'ca'), 'tls.crt'));
  const flags = [
    '--kubeconfig=/dev/null',
    `--server=${apiServerUrl('demo', tenant.namespace)}`,
    `--certificate-authority=${ca}`,
    `--token=${token}`,
  ];
  return JSON.parse(await kubectl([...flags, 'auth', 'whoami', '-o=json'])).status.userInfo;
}

const keysInUse = async () =>
  new Set((await etcdctl(tenant, 'get', '--prefix', '/registry/secrets/')).match(/k8s:enc:secretbox:v1:[^:]+/g));

beforeAll(async () => {
  provider.host.kubelet.stopsGracefully = true;
  await once(login.listen(0, TEST_ADDRESS), 'listening');
  tenant = await createTenant({
    namespace: await createNamespace('settings'),
    name: 'demo',
    workers: 1,
    controlPlane: { etcd: { storage: { deletionPolicy: 'Retain' } } },
  });
  earlierToken = await tenant.kubectl(['create', 'token', 'default']);
});
afterAll(() => login.close().closeAllConnections());

// Each test goes on from the one before.
test('expiry is in the status and the metrics', async () => {
  const { status } = await read(NESTED_CONTROL_PLANES, tenant);
  const end = Date.parse(new X509Certificate(secretText(await secretOf(tenant, 'ca'), 'tls.crt')).validTo);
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

test('a policy that the API server refuses is quoted, and the old server keeps serving', async () => {
  await withoutOutage(tenant, async () => {
    await patchControlPlane(tenant, { apiServer: { audit: { rules: [{ level: 'Loud' }] } } });
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'APIServerReady', {
      reason: 'ContainerFailing',
      message: /Loud/,
    });
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available');

    const oidc = {
      issuerURL: issuer(),
      clientIDs: ['kubernetes'],
      certificateAuthority: authority.cert,
      groupsClaim: 'groups',
      requiredClaims: [{ claim: 'team', value: 'a' }],
    };
    const audit = { rules: [{ level: 'Metadata', resources: [{ resources: ['configmaps'] }], verbs: ['create'] }] };
    await patchControlPlane(tenant, {
      apiServer: { audit, oidc: [oidc], tokenIssuer: { url: 'https://tokens.example.test/$(POD_IP)' } },
    });
    await untilSettled(tenant);
  });
  expect(await podsOf(tenant, 'apiserver')).toHaveLength(1);
});

test('OIDC signs users in, and their groups cannot pose as built-in ones', async () => {
  const user = await eventually(() => whoIs(idToken({ groups: ['system:masters'] })));
  expect(user).toMatchObject({ username: 'oidc:ada', groups: ['oidc:system:masters', 'system:authenticated'] });
  await expect(whoIs(idToken({ aud: 'other' }))).rejects.toThrow(/Unauthorized/);
  await expect(whoIs(idToken({ team: 'b' }))).rejects.toThrow(/Unauthorized/);
});

test('new tokens name the new issuer, and earlier ones still work', async () => {
  const token = await tenant.kubectl(['create', 'token', 'default']);
  expect(JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()).iss).toBe(
    'https://tokens.example.test/$(POD_IP)',
  );
  for (const one of [token, earlierToken])
    expect(await whoIs(one)).toMatchObject({ username: 'system:serviceaccount:default:default' });
});

test("the audit log is in the pod's log, with only what the policy asks for", async () => {
  await tenant.kubectl(['create', 'configmap', 'audited']);
  await tenant.kubectl(['create', 'secret', 'generic', 'unaudited']);
  const logs = (await podsOf(tenant, 'apiserver')).map((pod) =>
    readFileSync(logFile(provider.host.server.folder, pod), 'utf8'),
  );
  const events = logs
    .join('')
    .split('\n')
    .flatMap((line) => (line.startsWith('{"kind":"Event"') ? JSON.parse(line).objectRef : []));
  expect(events).toContainEqual(expect.objectContaining({ name: 'audited' }));
  expect(new Set(events.map(({ resource }) => resource))).toEqual(new Set(['configmaps']));
});

test('a retained claim stays, and a new Cluster of the name starts from it only when told to', async () => {
  const cluster = { namespace: tenant.namespace, name: tenant.name };
  const writes = await underWrites(tenant, () => leaveMark(tenant));
  await deleteCluster(cluster);
  expect((await read(CLAIMS, claimOf(cluster))).metadata.deletionTimestamp).toBeUndefined();

  await applyCluster(cluster);
  const refused = { reason: 'ClaimFromEarlierCluster', message: /capn-data-demo-etcd-0.*adoptExistingClaim/ };
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', refused);
  expect(await podsOf(cluster)).toEqual([]);

  await patchControlPlane(cluster, { etcd: { storage: { adoptExistingClaim: true } } });
  await untilAvailable(cluster);
  const second = await connectTenant(cluster);
  expect(await hasMark(second)).toBe(true);
  await expectKept(second, writes);
  expect(await second.client.list(NODES, { labelSelector: MACHINE_LABEL })).toEqual([]);
  await expectWorking(second);
});

test('a lone member with an empty volume is reported, and the Cluster then goes with the claim that it adopted', async () => {
  await wipeVolume(tenant);
  const { status } = await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', { reason: 'EtcdDataLost' });
  expect(status).toBe('False');
  await deleteCluster(tenant);
  await expectNothingLeft(tenant.namespace);
});
