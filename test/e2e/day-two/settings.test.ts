import { createSign, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { apiServerUrl } from '../../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { secretText } from '../../../src/kube/objects.js';
import { createAuthority, issueCertificate } from '../../../src/pki/certificate.js';
import { eventually } from '../../support/eventually.js';
import { kubectl } from '../../support/shell.js';
import { TEST_ADDRESS } from '../../support/site.js';
import { useLab } from '../../support/suite.js';
import {
  createReachableTenant,
  patchControlPlane,
  podsOf,
  saveFile,
  secretOf,
  type Tenant,
  untilCondition,
  untilSettled,
} from '../../support/tenant.js';
import { withoutOutage } from '../../support/writer.js';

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

afterAll(() => login.close().closeAllConnections());
const newNamespace = useLab('settings');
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

beforeAll(async () => {
  await once(login.listen(0, TEST_ADDRESS), 'listening');
  tenant = await createReachableTenant({ namespace: await newNamespace(), name: 'demo' });
  earlierToken = await tenant.kubectl(['create', 'token', 'default']);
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
  const [pod] = await podsOf(tenant, 'apiserver');
  const log = await kubectl(['logs', '-n', tenant.namespace, pod?.metadata.name ?? '']);
  const events = log
    .split('\n')
    .flatMap((line) => (line.startsWith('{"kind":"Event"') ? JSON.parse(line).objectRef : []));
  expect(events).toContainEqual(expect.objectContaining({ name: 'audited' }));
  expect(new Set(events.map(({ resource }) => resource))).toEqual(new Set(['configmaps']));
});
