import { X509Certificate } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { uniqueName } from '../support/host.js';
import { lab } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { asList, generateCluster, saveFile } from '../support/tenant.js';

const name = uniqueName('domains');
afterAll(() => lab(['down', '--name', name]));
useLab('domains');

const inLab = (args: readonly string[], input?: string) => lab(['exec', '--name', name, '--', ...args], { input });
const onHost = (...args: string[]) => inLab(['kubectl', '-n', 'team', ...args]);
let kubeconfig: string;
const onTenant = (...args: string[]) => inLab(['kubectl', `--kubeconfig=${kubeconfig}`, ...args]);

beforeAll(async () => {
  await lab(['up', '--name', name, '--dns-domain', 'host.test']);
  await onHost('create', 'namespace', 'team');
  await onHost('label', 'namespace', 'team', 'pod-security.kubernetes.io/enforce=restricted');
  const variables = { SERVICE_DOMAIN: 'tenant.test' };
  const objects = await generateCluster({
    namespace: 'team',
    name: 'demo',
    workers: 1,
    variables,
    controlPlane: { etcd: { members: 3 } },
  });
  await inLab(['kubectl', 'apply', '-f', '-'], asList(objects));
  await onHost('wait', 'cluster/demo', '--for=condition=Available', '--timeout=240s').catch(async (cause: unknown) => {
    throw new Error(await inLab(['clusterctl', 'describe', 'cluster', 'demo', '-n', 'team']), { cause });
  });
  kubeconfig = saveFile(await inLab(['clusterctl', 'get', 'kubeconfig', 'demo', '-n', 'team']));
});

test("the API server answers to its name in the host's domain, and to its name in the tenant's", async () => {
  const server = '--server=https://demo-apiserver.team.svc.host.test:6443';
  expect(await onTenant(server, 'get', '--raw=/readyz')).toBe('ok');
  expect(await onTenant('--tls-server-name=kubernetes.default.svc.tenant.test', 'get', '--raw=/readyz')).toBe('ok');
});

test('three etcd members find each other', async () => {
  expect(await onHost('wait', 'ncp/demo', '--for=jsonpath={.status.etcdMembers}=3', '--timeout=240s')).toContain(
    'condition met',
  );
});

test('no certificate names the default domain', async () => {
  for (const secret of ['demo-apiserver-certs', 'demo-etcd-certs']) {
    const encoded = await onHost('get', 'secret', secret, String.raw`-o=jsonpath={.data.tls\.crt}`);
    const names = new X509Certificate(atob(encoded)).subjectAltName;
    expect(names).toContain('.team.svc.host.test');
    expect(names).not.toContain('cluster.local');
  }
});

test("tokens are issued in the tenant's domain", async () => {
  const token = await eventually(() => onTenant('create', 'token', 'default'));
  const claims = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  expect(claims.iss).toBe('https://kubernetes.default.svc.tenant.test');
});

test("a pod searches the tenant's domain, and exec reaches it through the host's", async () => {
  await eventually(() => onTenant('run', 'shell', '--image=busybox:1', '--', 'sleep', '600'));
  const inPod = (...command: string[]) => eventually(() => onTenant('exec', 'shell', '--', ...command), 120);
  expect(await inPod('cat', '/etc/resolv.conf')).toContain(
    'search default.svc.tenant.test svc.tenant.test tenant.test outside.test\n',
  );
  const address = await onHost('get', 'service', 'demo-apiserver', '-o=jsonpath={.spec.clusterIP}');
  expect(await inPod('timeout', '5', 'nslookup', '-type=a', 'kubernetes.default.svc.tenant.test')).toContain(address);
});
