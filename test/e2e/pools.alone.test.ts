import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { CLAIM_LABEL, isPoolMember } from '../../src/api/labels.js';
import { NESTED_CLUSTER_CLAIMS } from '../../src/api/nested-cluster-claim.js';
import { NESTED_CLUSTER_POOLS } from '../../src/api/nested-cluster-pool.js';
import { isDeleting, type KubeObject } from '../../src/kube/objects.js';
import { PODS, resource } from '../../src/kube/resources.js';
import { BUNDLE } from '../support/capn.js';
import { eventually } from '../support/eventually.js';
import { allow, host, managerPods, read, untilGone } from '../support/host.js';
import { runbook } from '../support/runbook.js';
import { useLab } from '../support/suite.js';
import { createUser, logIn, type User } from '../support/users.js';

// It kills the manager, so it runs alone.

const jobs: Job[] = [];
afterAll(() => jobs.forEach(({ child }) => child.kill('SIGTERM')));
const newNamespace = useLab('pools');
let namespace: string;
let owner: User;

beforeAll(async () => {
  namespace = await newNamespace();
  owner = await createUser(namespace, 'owner', 'capn-system-owner');
  // It also keeps the pool from starting more tenants than the lab can carry.
  await allow(namespace, { totals: { clusters: 3 } });
});

const claims = () => host.list(NESTED_CLUSTER_CLAIMS, { namespace });

/** The command writes to its cluster, prints that cluster's identity, and exits with the status that it is then sent. */
function startJob(user: User, name: string) {
  const script = `kubectl create namespace ${name} >&2 && kubectl get namespace kube-system -o 'jsonpath={.metadata.uid}{"\\n"}' && read status && exit $status`;
  const args = [BUNDLE, 'claim', 'ci', `--name=${name}`, '--ttl=30s', '--', 'sh', '-c', script];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...user.env } });
  const exited = once(child, 'exit');
  let errors = '';
  child.stderr.on('data', (chunk) => (errors += String(chunk)));
  const identity = Promise.race([
    once(createInterface(child.stdout), 'line').then(([line]) => String(line)),
    exited.then(() => `${name} ended: ${errors}`),
  ]);
  return { user, name, child, exited, identity };
}
type Job = ReturnType<typeof startJob>;

async function clusterOf({ name }: Job) {
  return { namespace, name: (await read(NESTED_CLUSTER_CLAIMS, { namespace, name })).spec.clusterName ?? '' };
}

/** Holds every binding of the namespace between its two writes. Returns the function that lets them go on. */
async function holdBindings(): Promise<() => Promise<unknown>> {
  const kinds = ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'].map((kind) =>
    resource<KubeObject & { spec: object }>(
      'admissionregistration.k8s.io/v1',
      kind,
      `${kind.toLowerCase().replace(/y$/, 'ie')}s`,
    ),
  );
  const resourceRules = [
    { apiGroups: ['cluster.x-k8s.io'], apiVersions: ['*'], resources: ['clusters'], operations: ['UPDATE'] },
  ];
  const expression = `request.namespace != '${namespace}' || !('${CLAIM_LABEL}' in object.metadata.labels)`;
  const specs = [
    { matchConstraints: { resourceRules }, validations: [{ expression }] },
    { policyName: namespace, validationActions: ['Deny'] },
  ];
  const metadata = { name: namespace };
  await Promise.all(kinds.map((kind, index) => host.create(kind, { metadata, spec: specs[index] ?? {} })));
  const [member] = await host.list(CLUSTERS, { namespace });
  const labelled = { metadata: { labels: { [CLAIM_LABEL]: 'any' } } };
  await eventually(() =>
    expect(host.patch(CLUSTERS, member?.metadata ?? metadata, labelled, { dryRun: true })).rejects.toThrow('denied'),
  );
  return () => Promise.all(kinds.map((kind) => host.delete(kind, { metadata })));
}

test("the manual's CI jobs run as a user who may only claim, and leave no cluster", async () => {
  expect(await runbook('how-to/ci', 'Create the pool', namespace, owner.env)).toMatch(/2 members ready\nci is ready/);
  await runbook('how-to/ci', 'Let the jobs claim', namespace, { NAMESPACE: namespace });
  const { env } = await logIn(namespace, 'ci');
  expect(await runbook('how-to/ci', 'Run a job', namespace, env)).toContain('successfully rolled out');
  expect(await runbook('how-to/ci', 'Run a job of several steps', namespace, env)).toMatch(/^test +Active/m);
  await eventually(async () => expect(await claims()).toEqual([]), 120);
  expect((await host.list(CLUSTERS, { namespace })).filter((one) => !isPoolMember(one))).toEqual([]);
});

test('three jobs at once get different clusters, though the manager is killed in the middle of a binding', async () => {
  await owner.capn('pool', 'scale', 'ci', '--size=3');
  const users = await Promise.all(
    ['alice', 'bob', 'carol'].map((name) => createUser(namespace, name, 'capn-system-claimer')),
  );
  const letGo = await holdBindings();
  try {
    jobs.push(...users.map((user, index) => startJob(user, `job-${index}`)));
    await eventually(async () =>
      expect((await claims()).map(({ spec }) => Number(!!spec.clusterName)).sort((a, b) => a - b)).toEqual([0, 0, 1]),
    );
    for (const pod of await managerPods()) await host.delete(PODS, pod, { gracePeriodSeconds: 0 });
  } finally {
    await letGo();
  }
  const identities = await Promise.all(jobs.map(({ identity }) => identity));
  expect(identities).toEqual(Array(3).fill(expect.stringMatching(/^[-0-9a-f]{36}$/)));
  expect(new Set(identities).size).toBe(3);
  const handedOut = (await host.list(CLUSTERS, { namespace })).filter((one) => !isPoolMember(one));
  expect(handedOut.map(({ metadata }) => metadata.labels?.[CLAIM_LABEL] ?? '').sort()).toEqual([
    'job-0',
    'job-1',
    'job-2',
  ]);
  await owner.capn('pool', 'delete', 'ci');
  expect(await host.list(NESTED_CLUSTER_POOLS, { namespace })).toEqual([]);
});

test("one holder cannot forward a port to another's API server, and can wake their own", async () => {
  const [own, other] = jobs as [Job, Job];
  const forwardPath = async ({ name }: Job) => {
    const [pod] = (await read(NESTED_CLUSTER_CLAIMS, { namespace, name })).status?.apiServerPods ?? [];
    return `/api/v1/namespaces/${namespace}/pods/${pod}/portforward`;
  };
  for (const verb of [['get'], ['create', '-f', '/dev/null']]) {
    await expect(own.user.kubectl(...verb, '--raw', await forwardPath(other))).rejects.toThrow('Forbidden');
    await expect(own.user.kubectl(...verb, '--raw', await forwardPath(own))).rejects.toThrow(
      'Upgrade request required',
    );
  }
  await owner.capn('sleep', (await clusterOf(own)).name);
  expect(await own.user.capn('connect', own.name, '--', 'kubectl', 'get', 'namespace', own.name)).toContain('Active');
});

test('each cluster outlives its first lifetime, and goes when its job ends, is interrupted or is killed', async () => {
  const [ends, interrupted, killed] = jobs as [Job, Job, Job];
  await eventually(async () => {
    const ages = (await claims()).map(({ status }) => Date.now() - Date.parse(status?.lifetime?.since ?? ''));
    expect(Math.min(...ages)).toBeGreaterThan(35_000);
  });
  expect((await claims()).map(isDeleting)).toEqual([false, false, false]);
  const clusters = await Promise.all(jobs.map(clusterOf));

  ends.child.stdin.write('7\n');
  interrupted.child.kill('SIGINT');
  killed.child.kill('SIGKILL');
  expect(await Promise.all(jobs.map(({ exited }) => exited))).toEqual([
    [7, null],
    [130, null],
    [null, 'SIGKILL'],
  ]);
  killed.child.stdin.end();
  expect((await claims()).filter((one) => !isDeleting(one)).map(({ metadata }) => metadata.name)).toEqual([
    killed.name,
  ]);
  for (const cluster of clusters) await untilGone(CLUSTERS, cluster);
  await eventually(async () => expect(await claims()).toEqual([]));
});
