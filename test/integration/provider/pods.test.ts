import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { MANAGED_LABELS } from '../../../src/api/labels.js';
import { TENANT_PRIORITY_CLASS } from '../../../src/api/names.js';
import { RUN_ONCE, withoutRunOnce } from '../../../src/protocol/run-once.js';
import { sleep } from '../../../src/kube/clock.js';
import { tokenClaims } from '../../../src/kube/lenient-json.js';
import { requestsOf } from '../../../src/kube/requests.js';
import { tokenSecretName } from '../../../src/syncer/kinds/pods/volumes.js';
import type { KubeObject } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { originOf } from '../../../src/syncer/naming.js';
import { eventually } from '../../support/eventually.js';
import { useProvider } from '../../support/in-process/provider.js';
import { read, type Tenant, untilGone } from '../../support/in-process/tenant.js';
import { blocksOf } from '../../support/manual.js';
import { run } from '../../support/shell.js';

const { PODS } = core;
type Loose = KubeObject & Record<string, unknown>;
const PRIORITIES = core.resource<Loose>('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses');
const ADMISSION = 'admissionregistration.k8s.io/v1';
const POLICIES = core.resource<Loose>(ADMISSION, 'ValidatingAdmissionPolicy', 'validatingadmissionpolicies');
const BINDINGS = core.resource<Loose>(
  ADMISSION,
  'ValidatingAdmissionPolicyBinding',
  'validatingadmissionpolicybindings',
);

const provider = useProvider();
const namespace = 'default';
let tenant: Tenant;

beforeAll(async () => {
  tenant = await provider.createTenant({ namespace: 'team', name: 'demo' });
});

const soon = <T>(check: () => T | Promise<T>) => eventually(check, 30);
const main = (more: Partial<core.Container> = {}) => [{ name: 'main', image: 'busybox:1', ...more }];
const createPod = (name: string, spec: Partial<core.PodSpec> = {}) =>
  tenant.client.create(PODS, {
    metadata: { namespace, name, labels: { app: name } },
    spec: { containers: main(), ...spec },
  });
const hostPodOf = ({ metadata }: core.Pod) => soon(() => read(provider.host.client, PODS, tenant.onHost(metadata)));
const untilPhase = ({ metadata }: core.Pod, phase: string) =>
  soon(async () => expect((await read(tenant.client, PODS, metadata)).status?.phase).toBe(phase));

async function runPod(name: string, spec?: Partial<core.PodSpec>): Promise<core.Pod> {
  const pod = await createPod(name, spec);
  await untilPhase(pod, 'Running');
  return pod;
}

async function remove(...pods: core.Pod[]): Promise<void> {
  for (const pod of pods) await tenant.client.delete(PODS, pod);
  for (const pod of pods) await untilGone(tenant.client, PODS, pod.metadata);
}

function untilEvent({ metadata }: KubeObject, reason: string, message: RegExp): Promise<core.Event> {
  return soon(async () => {
    const events = await tenant.client.list(core.EVENTS, { fieldSelector: `involvedObject.uid=${metadata.uid}` });
    const found = events.find((event) => event.reason === reason && message.test(event.message ?? ''));
    if (!found) throw new Error(`no such event among ${JSON.stringify(events)}`);
    return found;
  });
}

test('a pod is refused if the host would drop one of its fields in silence', async () => {
  const pod = await createPod('fqdn', { subdomain: 'peers', setHostnameAsFQDN: true });
  await untilEvent(pod, 'NotSupported', /setHostnameAsFQDN.* needs the feature gate HostnameOverride/);
  expect(await provider.host.client.get(PODS, tenant.onHost(pod.metadata))).toBeUndefined();
});

test('a pod is told if the host cannot keep the dot in its hostname', async () => {
  const pod = await runPod('web.v1');
  await untilEvent(pod, 'NotSupported', /hostname is web-v1\..*HostnameOverride/);
  await remove(pod);
});

test('the token of a pod that the host places names its Node', async () => {
  const pod = await read(tenant.client, PODS, (await runPod('placed')).metadata);
  const { name, uid } = (await read(tenant.client, core.NODES, { name: pod.spec?.nodeName ?? '' })).metadata;
  const secret = { namespace: tenant.workloadNamespace, name: tokenSecretName(pod) };
  const stored = await soon(async () => {
    const found = await read(provider.host.client, core.SECRETS, secret);
    const claims = Object.values(found.data ?? {}).map((one) => tokenClaims(Buffer.from(one, 'base64').toString()));
    expect(claims).toMatchObject([{ 'kubernetes.io': { node: { name, uid } } }]);
    return found;
  });
  await tenant.client.patch(PODS, pod.metadata, { metadata: { labels: { again: 'true' } } });
  await soon(async () => expect(JSON.stringify((await hostPodOf(pod)).metadata.labels)).toContain('again'));
  expect(await read(provider.host.client, core.SECRETS, secret)).toEqual(stored);
  await remove(pod);
});

test("a pod with a subdomain frees the host's room as it shrinks, and still runs where the host has a minimum", async () => {
  const host = provider.host.client;
  const sized = (cpu: string) =>
    main({ resources: { requests: { cpu, memory: '1Gi' }, limits: { cpu, memory: '1Gi' } } });
  const pod = await runPod('member', { subdomain: 'peers', containers: sized('1') });
  await tenant.kubectl([
    'patch',
    'pod/member',
    '--subresource=resize',
    '--patch',
    JSON.stringify({ spec: { containers: sized('300m') } }),
  ]);
  await soon(async () => {
    const { metadata, spec, status } = await hostPodOf(pod);
    expect([requestsOf({ metadata, spec }).get('cpu'), status?.qosClass]).toEqual([300, 'Guaranteed']);
  });

  const metadata = { namespace: tenant.workloadNamespace, name: 'minimum' };
  const limits = [{ type: 'Container', min: { memory: '512Mi' } }];
  await host.create(core.LIMIT_RANGES, { metadata, spec: { limits } });
  try {
    const tiny = { metadata, spec: { containers: main({ resources: { requests: { memory: '64Mi' } } }) } };
    await eventually(() => expect(host.create(PODS, tiny, { dryRun: true })).rejects.toThrow(/minimum memory/));
    await remove(pod, await runPod('bounded', { subdomain: 'peers', containers: sized('1') }));
  } finally {
    await host.delete(core.LIMIT_RANGES, { metadata });
  }
});

test('with the syncer away no pod runs twice, no deletion hangs, and each end is told later', async () => {
  const { client, kubelet } = provider.host;
  const names = ['evicted', 'exits-with-0', 'done', 'done-long-ago', 'vanished', 'vanished-without-tokens'];
  const isOurs = (pod: core.Pod) => originOf(pod)[0]?.namespace === namespace;
  // So that the syncer sees none of them start.
  kubelet.ignores = isOurs;
  for (const name of names) {
    const spec = { restartPolicy: 'Never', containers: main(), automountServiceAccountToken: !name.endsWith('tokens') };
    await tenant.client.create(core.JOBS, {
      metadata: { namespace, name },
      spec: { backoffLimit: 0, template: { spec } },
    });
  }
  const server = await createPod('server');
  const ofJob = async (name: string) => {
    const [pod] = await tenant.client.list(PODS, { namespace, labelSelector: `job-name=${name}` });
    return read(client, PODS, tenant.onHost(pod?.metadata ?? { name }));
  };
  await soon(async () => {
    const pods = await tenant.client.list(PODS, { namespace });
    expect(pods.filter(({ spec }) => spec?.nodeName)).toHaveLength(names.length + 1);
  });
  await provider.syncer.stop();
  kubelet.ignores = () => false;
  for (const name of names) await soon(async () => expect((await ofJob(name)).status?.phase).toBe('Running'));

  const old = await ofJob('done-long-ago');
  await kubelet.finish(old, 0);
  await client.delete(PODS, old);
  for (const name of names.filter((one) => one.startsWith('vanished'))) {
    const pod = await ofJob(name);
    await client.delete(PODS, await client.patch(PODS, pod.metadata, withoutRunOnce(pod)));
  }
  await client.delete(PODS, await hostPodOf(server));
  await untilGone(client, PODS, old.metadata);

  await provider.manager.stop();
  const [done, evicted] = [await ofJob('done'), await ofJob('evicted')];
  await kubelet.finish(done, 0);
  for (const pod of [done, evicted]) await client.delete(PODS, pod);
  await soon(async () => expect((await ofJob('evicted')).metadata.deletionGracePeriodSeconds).toBe(0));
  const polite = await ofJob('exits-with-0');
  kubelet.ignores = isOurs;
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: polite.metadata.name } };
  const path = `/api/v1/namespaces/${tenant.workloadNamespace}/pods/${polite.metadata.name}/eviction`;
  await provider.host.kubectl(['create', '--raw', path, '--filename=-'], { input: JSON.stringify(eviction) });
  await kubelet.finish(await ofJob('exits-with-0'), 0);
  kubelet.ignores = () => false;
  await provider.syncer.start();
  try {
    await soon(async () => {
      const jobs = await tenant.client.list(core.JOBS, { namespace });
      const counts = jobs.map(({ metadata, status }) => [metadata.name, status?.succeeded ?? 0, status?.failed ?? 0]);
      expect(counts.map((one) => one.join(' ')).sort()).toEqual([
        'done 1 0',
        'done-long-ago 1 0',
        'evicted 0 1',
        'exits-with-0 0 1',
        'vanished 0 1',
        'vanished-without-tokens 0 1',
      ]);
      expect((await client.list(PODS, { namespace: tenant.workloadNamespace })).filter(isOurs)).toEqual([]);
    });
    await untilGone(tenant.client, PODS, server.metadata);
  } finally {
    await provider.manager.start();
  }
});

describe('with the syncer there', () => {
  test.concurrent('a pod loses its finalizer when it ends, and gets it back if it lost it early', async () => {
    const { client, kubelet } = provider.host;
    const pod = await runPod('once', { restartPolicy: 'OnFailure' });
    const finalizers = async () => (await hostPodOf(pod)).metadata.finalizers;
    await client.patch(PODS, tenant.onHost(pod.metadata), { metadata: { finalizers: null } });
    await soon(async () => expect(await finalizers()).toEqual([RUN_ONCE]));
    await kubelet.finish(await hostPodOf(pod), 0);
    await soon(async () => expect(await finalizers()).toBeUndefined());
    await untilPhase(pod, 'Succeeded');
  });

  test.concurrent.each([undefined, 0])(
    'a pod that runs once can be deleted with the grace period %s',
    async (grace) => {
      const pod = await runPod(`deleted-${grace}`, { restartPolicy: 'Never' });
      await tenant.client.delete(PODS, pod, { gracePeriodSeconds: grace });
      await soon(async () => {
        expect(await provider.host.client.get(PODS, tenant.onHost(pod.metadata))).toBeUndefined();
        expect(await tenant.client.get(PODS, pod.metadata)).toBeUndefined();
      });
    },
  );

  test.concurrent.each(['Never', 'Always'])('a pod that had no node yet is made again: %s', async (restartPolicy) => {
    const schedulingGates = [{ name: 'example.test/wait' }];
    const pod = await createPod(`gated-${restartPolicy.toLowerCase()}`, { restartPolicy, schedulingGates });
    const first = await hostPodOf(pod);
    await provider.host.client.delete(PODS, first);
    await soon(async () => expect((await hostPodOf(pod)).metadata.uid).not.toBe(first.metadata.uid));
    await tenant.client.patch(PODS, pod.metadata, { spec: { schedulingGates: null, nodeSelector: {} } });
    await untilPhase(pod, 'Running');
  });

  test.concurrent("a host pod preempts a tenant's, sparing a budget, and the tenant is told", async () => {
    const { client } = provider.host;
    const containers = main({ resources: { requests: { cpu: '12' } } });
    const [spare, guarded] = await Promise.all([runPod('spare', { containers }), runPod('guarded', { containers })]);
    const budget = await tenant.client.create(core.DISRUPTION_BUDGETS, {
      metadata: { namespace, name: 'guarded' },
      spec: { minAvailable: 1, selector: { matchLabels: { app: 'guarded' } } },
    });
    await soon(async () => {
      const { status } = await read(client, core.DISRUPTION_BUDGETS, tenant.onHost(budget.metadata));
      expect(status?.currentHealthy).toBe(1);
    });
    await tenant.client.patch(PODS, spare.metadata, { metadata: { finalizers: ['example.test/look'] } });
    const own = await client.create(PODS, { metadata: { namespace, name: 'own' }, spec: { containers } });
    await soon(async () => expect((await read(client, PODS, own.metadata)).status?.phase).toBe('Running'));
    await soon(async () => {
      const { metadata, status } = await read(tenant.client, PODS, spare.metadata);
      expect(metadata.deletionTimestamp).toBeDefined();
      expect(status?.conditions).toContainEqual(
        expect.objectContaining({ type: 'DisruptionTarget', reason: 'PreemptionByScheduler' }),
      );
    });
    expect((await hostPodOf(guarded)).spec).toMatchObject({ priority: -9, preemptionPolicy: 'Never' });
  });

  test.concurrent("the host's events reach the tenant, cut short, and so do their repeats", async () => {
    const { client } = provider.host;
    const pod = await runPod('noisy');
    const { name, uid } = (await hostPodOf(pod)).metadata;
    const event = await client.create(core.EVENTS, {
      metadata: { namespace: tenant.workloadNamespace, name: 'long' },
      involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace: tenant.workloadNamespace, name, uid },
      type: 'Warning',
      reason: 'InspectFailed',
      message: `Image ${'x'.repeat(20_000)} of ${name} is invalid`,
    });
    const shown = await untilEvent(pod, 'InspectFailed', /^Image x.*x of noisy is invalid$/);
    expect(shown.message?.length).toBeLessThan(2100);
    await client.patch(core.EVENTS, event.metadata, { count: 7 });
    await soon(async () => expect((await read(tenant.client, core.EVENTS, shown.metadata)).count).toBe(7));
  });

  test.concurrent('refused pods leave nothing on the host, are tried seldom, and all start once they may', async () => {
    const { client } = provider.host;
    const workloads = { namespace: tenant.workloadNamespace };
    const quota = await client.create(core.QUOTAS, {
      metadata: { ...workloads, name: 'none' },
      spec: { hard: { 'requests.example.test/widgets': '0' } },
    });
    await soon(async () => expect((await read(client, core.QUOTAS, quota.metadata)).status?.used).toBeDefined());
    await tenant.client.create(core.SECRETS, { metadata: { namespace, name: 'refused-password' } });
    const containers = main({
      resources: { limits: { 'example.test/widgets': '1' } },
      envFrom: [{ secretRef: { name: 'refused-password' } }],
    });
    const pods = await Promise.all(
      Array.from({ length: 30 }, (_, index) => createPod(`refused-${index}`, { containers })),
    );
    for (const pod of pods) await untilEvent(pod, 'RefusedByHost', /exceeded quota/);
    const left = async (kind: typeof core.SECRETS | typeof PODS) =>
      (await client.list<KubeObject>(kind, workloads)).filter(({ metadata }) => metadata.name.startsWith('refused-'));
    await soon(async () => expect(await left(core.SECRETS)).toEqual([]));
    const tries = async () =>
      [...(await client.text('/metrics')).matchAll(/^apiserver_request_total\{code="403".*resource="pods".* (\d+)$/gm)]
        .map(([, count]) => Number(count))
        .reduce((sum, count) => sum + count, 0);
    await sleep(1000);
    const before = await tries();
    await sleep(10_000);
    expect(before).toBeGreaterThanOrEqual(30);
    expect((await tries()) - before).toBeLessThan(20);
    expect(await left(core.SECRETS)).toEqual([]);

    await client.delete(core.QUOTAS, quota);
    await eventually(async () =>
      expect([(await left(PODS)).length, (await left(core.SECRETS)).length]).toEqual([30, 31]),
    );
  });

  test.concurrent.each([
    ['tenant', 'pods/status', 'UPDATE'],
    ['host', 'pods', 'DELETE'],
  ])('a lasting 422 from the %s shows on the pod, and ends with its cause', async (side, resource, operation) => {
    const client = side === 'host' ? provider.host.client : tenant.client;
    const name = `rejected-by-${side}`;
    const pod = await runPod(name);
    const policy = await client.create(POLICIES, {
      metadata: { name },
      spec: {
        matchConstraints: {
          resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: [operation], resources: [resource] }],
        },
        validations: [{ expression: `!oldObject.metadata.name.startsWith('${name}')`, message: 'not today' }],
      },
    });
    await client.create(BINDINGS, { metadata: { name }, spec: { policyName: name, validationActions: ['Deny'] } });
    const tryIt = async () =>
      side === 'host'
        ? provider.host.kubectl([
            'delete',
            'pod',
            '--dry-run=server',
            '-n',
            tenant.workloadNamespace,
            (await hostPodOf(pod)).metadata.name,
          ])
        : client.patch(PODS, pod.metadata, { status: { message: 'x' } }, { subresource: 'status', dryRun: true });
    await soon(() => expect(tryIt()).rejects.toThrow('not today'));
    await tenant.client.delete(PODS, pod);
    await untilEvent(pod, 'SyncFailed', new RegExp(`Pod default/${name}: .*not today`));
    await client.delete(POLICIES, policy);
    await untilGone(tenant.client, PODS, pod.metadata);
  });
});

test.each(['running', 'terminating'])(
  "a %s pod with a day's grace period keeps a control plane's pod waiting for 30 s at most",
  async (state) => {
    const { client, kubelet } = provider.host;
    const containers = main({ resources: { requests: { memory: '40Gi' } } });
    const pod = await runPod(`slow-${state}`, { containers, terminationGracePeriodSeconds: 86_400 });
    const { metadata, spec } = await hostPodOf(pod);
    const grace = async () => (await hostPodOf(pod)).metadata.deletionGracePeriodSeconds;
    kubelet.ignores = (one) => one.metadata.uid === metadata.uid;
    if (state === 'terminating') await tenant.client.delete(PODS, pod);
    await soon(async () => expect(await grace()).toBe(state === 'terminating' ? 86_400 : undefined));
    const ours = await client.create(PODS, {
      metadata: { namespace, name: `ours-${state}`, labels: MANAGED_LABELS },
      spec: { containers, nodeSelector: { 'kubernetes.io/hostname': spec?.nodeName ?? '' } },
    });
    await soon(async () => expect(await grace()).toBe(30));
    kubelet.ignores = () => false;
    await untilGone(tenant.client, PODS, pod.metadata);
    await client.delete(PODS, ours, { gracePeriodSeconds: 0 });
  },
);

test('without its PriorityClass a pod waits, and says what to do', async () => {
  const { client } = provider.host;
  const shipped = await read(client, PRIORITIES, { name: TENANT_PRIORITY_CLASS });
  await client.delete(PRIORITIES, shipped);
  const probe = {
    metadata: { namespace, name: 'probe' },
    spec: { containers: main(), priorityClassName: shipped.metadata.name },
  };
  await soon(() => expect(client.create(PODS, probe, { dryRun: true })).rejects.toThrow('no PriorityClass'));
  const pod = await createPod('classless');
  await untilEvent(pod, 'RefusedByHost', /no PriorityClass.*install that again/);
  await client.create(PRIORITIES, { ...shipped, metadata: { name: TENANT_PRIORITY_CLASS } });
  await untilPhase(pod, 'Running');
});

test("the steps that remove the provider leave no finalizer, and a Cluster's deletion waits for none", async () => {
  const { client, server } = provider.host;
  const pod = await runPod('last', { restartPolicy: 'Never' });
  await provider.syncer.stop();
  const steps = blocksOf('docs/how-to/uninstall.md', 'sh', 'The provider alone').join('\n');
  await run('bash', ['-euo', 'pipefail', '-c', steps.replace(/^clusterctl .*$/m, '')], {
    env: { PATH: `${server.tools}:${process.env.PATH}`, KUBECONFIG: server.kubeconfig },
  });
  const host = await hostPodOf(pod);
  expect(host.metadata.finalizers).toBeUndefined();

  await client.patch(PODS, host.metadata, { metadata: { finalizers: [RUN_ONCE] } });
  await client.delete(CLUSTERS, { metadata: { namespace: tenant.namespace, name: tenant.name } });
  await untilGone(client, PODS, host.metadata);
});
