import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { defaultVersion } from '../../../src/api/version.js';
import { hostVersion } from '../../../src/cli/host/installation.js';
import { PODS } from '../../../src/kube/resources.js';
import { BUNDLE, capn, untilDoctorFinds, untilDoctorPasses, whileRunning } from '../../support/capn.js';
import { eventually } from '../../support/eventually.js';
import { host } from '../../support/host.js';
import { IN_LAB } from '../../support/site.js';
import { kubectl, run } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import { generateCluster, patchControlPlane, podsOf, saveFile, untilSettled } from '../../support/tenant.js';
import { failureOf } from '../../support/users.js';

const data = mkdtempSync(join(tmpdir(), 'capn-data-'));
const env = { XDG_DATA_HOME: data };
afterAll(() => rmSync(data, { recursive: true }));
const newNamespace = useLab('cli');
let namespace: string;
let demo: { namespace: string; name: string };

beforeAll(async () => {
  namespace = await newNamespace();
  demo = { namespace, name: 'demo' };
});

const here = (...args: string[]) => capn(['-n', namespace, ...args], { env });
const inTenant = (...args: string[]) => here('connect', 'demo', '--', 'kubectl', ...args);
const serverIn = (text: string): string => parse(text).clusters[0].cluster.server;
const pathIn = (line: string) => line.trim().replace('export KUBECONFIG=', '');

test('--dry-run prints what clusterctl generates, and needs no host', async () => {
  const variables = { CAPN_EXPOSURE: 'LoadBalancer', CAPN_LOAD_BALANCER_SOURCE_RANGES: '["192.0.2.0/24"]' };
  const args = ['create', 'demo', '-n', namespace, '--workers=2', '--dry-run'];
  const printed = await capn(args, { env: { ...variables, KUBECONFIG: join(data, 'none') } });
  expect(parseAllDocuments(printed).map((one) => one.toJS())).toEqual(
    await generateCluster({ ...demo, workers: 2, variables, version: defaultVersion() }),
  );
});

test('what the host refuses leaves nothing behind', async () => {
  await expect(here('create', 'demo', '--expose=Ingress')).rejects.toThrow(/set host to a DNS name/);
  await expect(here('create', 'demo', '--storage-class=absent')).rejects.toThrow(
    /no StorageClass "absent".*one of these/s,
  );
  await expect(capn(['create', 'demo', '-n', 'absent'])).rejects.toThrow(/namespaces "absent" not found/);
  expect(await host.list(NESTED_CLUSTERS, { namespace })).toEqual([]);
  expect(await here('list')).toBe('');
});

test('a version with no image fails with its cause, and can be deleted', async () => {
  const { exitCode, stdout, stderr } = await failureOf(here('create', 'typo', '--kubernetes-version=1.34.99'));
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/s {2}done +etcd\n/);
  expect(stderr).toMatch(
    /stuck at "API server".*cannot pull image registry\.k8s\.io\/kube-apiserver:v1\.34\.99.*Fix: Correct spec\.version/s,
  );
  await untilDoctorFinds({ namespace, name: 'typo' }, 'Control plane', /kube-apiserver:v1\.34\.99/, /spec\.version/);
  await expect(here('connect', 'typo', '--', 'true')).rejects.toThrow(/typo is not available: .*v1\.34\.99/);
  expect(await here('list')).toMatch(/^typo +ImagePullFailed +v1\.34\.99 /m);
  expect(await here('delete', 'typo')).toMatch(/done +Deleted\n$/);
  expect(await kubectl(['get', 'cluster-api', '-n', namespace, '-o=name'])).toBe('');
});

// The tests below use this tenant.
test('create gives a line for each phase with its time, and no animation in a pipe', async () => {
  const output = await here('create', 'demo', '--workers=1');
  const phases = [...output.matchAll(/^ *\d+\.\ds {2}done +(.*)$/gm)].map(([, name]) => name);
  expect(phases.slice(0, 3)).toEqual(['Certificates', 'etcd', 'API server']);
  expect(new Set(phases.slice(3))).toEqual(
    new Set(['Controller manager', 'Workload namespace', 'Workers', 'DNS', 'Available to Cluster API']),
  );
  expect(output).not.toMatch(/[^\P{Cc}\n]/u);
  // A pod can be made at once, which needs the default ServiceAccount.
  expect(await inTenant('run', 'first', '--image=busybox:1', '--', 'sleep', '3600')).toBe('pod/first created\n');
  await expect(here('create', 'demo')).rejects.toThrow(`Cluster "demo" already exists in namespace "${namespace}"`);
});

test('list', async () => {
  const version = defaultVersion(await hostVersion(host));
  const table = new RegExp(`^NAME +STATUS .*\\ndemo +Available +${version} +1/1 +<none> +\\d+[sm]\\n$`);
  await eventually(async () => expect(await here('list')).toMatch(table));
  expect(await capn(['list', '-A'])).toMatch(new RegExp(`^${namespace} +demo `, 'm'));
  const wanted = { items: [{ ...demo, status: 'Available', nodeMode: 'Machines' }] };
  expect(JSON.parse(await here('list', '-o', 'json'))).toMatchObject(wanted);
  expect(parse(await here('list', '-o', 'yaml'))).toMatchObject(wanted);
});

test('completion offers the names on the host', async () => {
  expect(await capn(['__complete', 'connect', '-n', namespace, ''])).toMatch(/^demo\n/);
});

test("doctor passes a sound tenant, along all of Cluster API's path", async () => {
  const names = (await untilDoctorPasses(demo)).map(({ name }) => name);
  expect(names).toEqual(
    expect.arrayContaining(["Cluster API's kubeconfig", "Cluster API's network path", 'API', 'Machines', 'Nodes']),
  );
});

test("a command gets a verified kubeconfig, its input and its exit status, and the user's own file is untouched", async () => {
  const own = readFileSync(process.env.KUBECONFIG ?? '', 'utf8');
  const script = 'kubectl config view -o=jsonpath={.clusters[0].cluster}; echo; echo "$KUBECONFIG"; cat; exit 7';
  const { exitCode, stdout } = await failureOf(
    capn(['connect', 'demo', '-n', namespace, '--', 'sh', '-c', script], { input: 'in' }),
  );
  const [cluster = '', path = '', echoed] = stdout.split('\n');
  expect(JSON.parse(cluster)).toEqual({
    server: expect.stringMatching(/^https:\/\/127\.0\.0\.1:/),
    'certificate-authority-data': 'DATA+OMITTED',
  });
  expect([exitCode, echoed, existsSync(path)]).toEqual([7, 'in', false]);
  expect(readFileSync(process.env.KUBECONFIG ?? '', 'utf8')).toBe(own);
  await expect(here('connect', 'demo', 'kubectl', 'get', '-n', 'other')).rejects.toThrow('put -- before the command');
  await expect(here('connect', 'demo', '--', 'no-such-program')).rejects.toThrow('no-such-program is not on the PATH');
});

test('megabytes go through the forward whole, both ways', async () => {
  const script = `head -c 8000000 /dev/urandom > "$0"; kubectl exec -i first -- cat < "$0" | cmp - "$0" && echo same`;
  expect(await here('connect', 'demo', '--', 'sh', '-c', script, saveFile(''))).toBe('same\n');
});

test('the forward outlives the API server pod', async () => {
  let path = '';
  await whileRunning(['connect', 'demo', '-n', namespace], env, async (line) => {
    path = pathIn(line);
    expect(statSync(path).mode & 0o777).toBe(0o600);
    const ask = () => kubectl([`--kubeconfig=${path}`, 'get', 'pod/first', '-o=name']);
    expect(await ask()).toBe('pod/first\n');
    for (const pod of await podsOf(demo, 'apiserver')) await host.delete(PODS, pod, { gracePeriodSeconds: 0 });
    expect(await eventually(ask, 180)).toBe('pod/first\n');
  });
  expect(existsSync(path)).toBe(false);
  await untilSettled(demo);
});

test('--merge adds a context for as long as it works, and does not switch to it', async () => {
  const before = `# mine\n${readFileSync(process.env.KUBECONFIG ?? '', 'utf8')}`;
  const own = saveFile(before);
  await whileRunning(['connect', 'demo', '-n', namespace, '--merge'], { KUBECONFIG: own }, async () => {
    expect(parse(readFileSync(own, 'utf8'))['current-context']).toBe(parse(before)['current-context']);
    await kubectl([`--kubeconfig=${own}`, 'config', 'use-context', `capn/${namespace}/demo`]);
    expect(await kubectl([`--kubeconfig=${own}`, 'get', 'pods', '-o=name'])).toBe('pod/first\n');
  });
  expect(parse(readFileSync(own, 'utf8'))['current-context']).toBe('');
  await kubectl([`--kubeconfig=${own}`, 'config', 'use-context', parse(before)['current-context']]);
  const view = (path: string) => kubectl([`--kubeconfig=${path}`, 'config', 'view', '--raw']);
  expect(await view(own)).toBe(await view(saveFile(before)));
});

test("a user's kubeconfig has that name, only that role, and a short life", async () => {
  const script = `kubectl auth whoami -o=jsonpath={.status.userInfo.username}; echo
    kubectl auth can-i list pods; kubectl auth can-i delete pods
    kubectl config view --raw -o=jsonpath={.users[0].user.client-certificate-data} | base64 -d | openssl x509 -noout -enddate`;
  const as = async (...flags: string[]) =>
    (await here('connect', 'demo', '--user=ada@example.test', ...flags, '--', 'sh', '-c', script)).split('\n');
  expect((await as('--role=edit')).slice(0, 3)).toEqual(['ada@example.test', 'yes', 'yes']);
  const [, mayList, mayDelete, end = ''] = await as('--ttl=15m');
  expect([mayList, mayDelete]).toEqual(['yes', 'no']);
  const minutes = (Date.parse(end.replace('notAfter=', '')) - Date.now()) / 60_000;
  expect(minutes > 10 && minutes <= 15).toBe(true);
  expect(await inTenant('get', 'csr', '-o=name')).toBe('');
  await expect(as('--role=viewer')).rejects.toThrow('no ClusterRole "viewer"');
});

// Another host's load balancers need not be within reach.
(IN_LAB ? test : test.skip)('an exposed address is used if it answers, and a forward if it does not', async () => {
  await expect(here('connect', 'demo', '--via=exposed')).rejects.toThrow('demo has no exposed address');
  await patchControlPlane(demo, { exposure: { type: 'LoadBalancer', port: 1 } });
  await untilSettled(demo);
  expect(await inTenant('config', 'view')).toContain('server: https://127.0.0.1:');
  await untilDoctorFinds(demo, 'Exposure', /:1 cannot be used from here/, /firewall/, 'warning');

  await patchControlPlane(demo, { exposure: { port: null } });
  await untilSettled(demo);
  expect(serverIn(await here('connect', 'demo', '--print'))).toMatch(/^https:\/\/10\.98\..*:6443$/);
  const path = pathIn(await here('connect', 'demo'));
  expect(await kubectl([`--kubeconfig=${path}`, 'get', 'pods', '-o=name'])).toBe('pod/first\n');
  await expect(capn(['list'], { env: { KUBECONFIG: path } })).rejects.toThrow('is a tenant, not its host');
});

test('delete asks on a terminal, refuses a paused Cluster, and leaves no kubeconfig', async () => {
  const command = `${process.execPath} ${BUNDLE} delete demo -n ${namespace}`;
  const refused = await failureOf(
    run('script', ['--return', '--quiet', '--command', command, '/dev/null'], { input: 'n\n' }),
  );
  expect(refused.stdout).toMatch(/Delete Cluster demo .*\[y\/N\].*nothing was deleted/s);

  await host.patch(CLUSTERS, demo, { spec: { paused: true } });
  await expect(here('delete', 'demo')).rejects.toThrow(/paused, so a deletion would never end/);
  await host.patch(CLUSTERS, demo, { spec: { paused: false } });

  await here('delete', 'demo');
  expect(await kubectl(['get', 'cluster-api', '-n', namespace, '-o=name'])).toBe('');
  expect(await run('find', [data, '-type', 'f'])).toBe('');
  await expect(here('delete', 'demo')).rejects.toThrow('there is no Cluster "demo"');
  expect(await here('delete', 'demo', '--ignore-not-found')).toBe('');
});
