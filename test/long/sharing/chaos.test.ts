import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { sleep } from '../../../src/kube/clock.js';
import { keyOf, type KubeObject, type Resource } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { isFinished } from '../../../src/kube/workloads.js';
import { originOf, originUid } from '../../../src/syncer/naming.js';
import { referencesOf } from '../../../src/syncer/kinds/pods/references.js';
import { needsHost } from '../../../src/syncer/kinds/services/translate.js';
import { spaceIn, untilDnsRuns } from '../../support/workloads/tenant-space.js';
import { claimSpec, container, DATA_KEEPER, replicated, serviceSpec } from '../../support/workloads/manifests.js';
import { fileOf, listenForPods } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import { eventually } from '../../support/eventually.js';
import { host, managerPods } from '../../support/host.js';
import { run } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import { syncerPods, workloadNamespace } from '../../support/syncer.js';
import { createReachableTenant, podsOf, type Tenant, untilAvailable } from '../../support/tenant.js';

const seed = Number(process.env.CAPN_CHAOS_SEED ?? 1);
const newNamespace = useLab('chaos');

/** Sends SIGKILL to the first process of each container, which is found by the container's ID. */
async function kill(pods: Promise<core.Pod[]>): Promise<void> {
  for (const { spec, status } of await pods) {
    const { containerID = '', state } = status?.containerStatuses?.[0] ?? {};
    const folder = `${process.env.CAPN_LAB_CACHE}/labs/${process.env.CAPN_LAB}/nodes/${spec?.nodeName}`;
    const ctr = ['ctr', '--address=/proc/self/cwd/containerd.sock', '--namespace=k8s.io'];
    if (state?.running)
      await run('env', [
        '-C',
        folder,
        ...ctr,
        'tasks',
        'kill',
        '--signal=KILL',
        containerID.replace('containerd://', ''),
      ]);
  }
}

async function cutHostApiOff(): Promise<void> {
  const rule = ['INPUT', '-i', 'lab0', '-p', 'tcp', '--dport', '6443', '-j', 'DROP'];
  await run('iptables', ['-I', ...rule]);
  await sleep(25_000).finally(() => run('iptables', ['-D', ...rule]));
}

function faultsOf(tenant: Tenant): (() => Promise<void>)[] {
  const faults = [
    () => kill(managerPods()),
    () => kill(syncerPods()),
    () => kill(podsOf(tenant, 'apiserver')),
    () => kill(podsOf(tenant, 'etcd')),
    cutHostApiOff,
  ];
  return fc.sample(fc.shuffledSubarray(faults, { minLength: faults.length }), { seed, numRuns: 2 }).flat();
}

/** Creates, changes and deletes until told to stop. A request that fails may still have been carried out. */
async function churn(space: Space, reportUrl: string, signal: AbortSignal): Promise<void> {
  const { client } = space.target;
  const env = [{ name: 'UID', valueFrom: { fieldRef: { fieldPath: 'metadata.uid' } } }];
  const once = container(
    `run=$(cat /proc/sys/kernel/random/uuid); until timeout 5 wget -qO- ${reportUrl}/$UID/$run; do sleep 1; done`,
    { env },
  );
  const remove = (kind: Resource) => (name: string) => client.delete(kind, { metadata: space.at(name) });
  const steps: ((name: string, count: number) => Promise<unknown>)[] = [
    (name) =>
      space.createPod(name, {
        restartPolicy: 'Never',
        containers: [once],
        volumes: [{ name: 'key', secret: { secretName: name, optional: true } }],
      }),
    remove(core.PODS),
    (name, count) => space.apply(core.SECRETS, name, { data: { count: btoa(String(count)) } }),
    (name, count) =>
      space.apply(core.SERVICES, name, { spec: serviceSpec(name, { type: count % 2 ? 'NodePort' : 'ClusterIP' }) }),
    remove(core.SERVICES),
    (name) => space.create(core.CLAIMS, name, { spec: claimSpec() }),
    remove(core.CLAIMS),
    (_name, count) => space.patch(core.DEPLOYMENTS, 'web', { spec: { replicas: count % 4 } }),
    (_name, count) => remove(core.PODS)(`store-${count % 2}`),
  ];
  const plan = fc.sample(fc.noBias(fc.tuple(fc.constantFrom(0, 0, 1, ...steps.keys()), fc.nat(5), fc.nat(99))), {
    seed,
    numRuns: 5000,
  });
  for (const [step, slot, count] of plan) {
    if (signal.aborted) return;
    await steps[step]?.(`churn-${slot}`, count).catch(() => undefined);
    await sleep(500);
  }
}

async function expectAgreement(tenant: Tenant): Promise<void> {
  const options = { namespace: await workloadNamespace(tenant), labelSelector: 'nested.cluster.x-k8s.io/tenant' };
  const sides = async <T extends KubeObject>(kind: Resource<T>) => ({
    own: await tenant.client.list(kind),
    hosted: await host.list(kind, options),
  });
  const pods = await sides(core.PODS);
  expect(
    pods.own
      .filter(({ metadata, status }) => metadata.deletionTimestamp || status?.phase === 'Pending')
      .map(({ metadata }) => metadata.name),
  ).toEqual([]);
  expect(new Set(pods.hosted.map((pod) => `${originUid(pod)} ${pod.status?.phase} ${pod.status?.podIP}`))).toEqual(
    new Set(pods.own.map(({ metadata, status }) => `${metadata.uid} ${status?.phase} ${status?.podIP}`)),
  );
  const services = await sides(core.SERVICES);
  const address = ({ spec }: core.Service) => `${spec?.clusterIP} ${spec?.ports?.[0]?.nodePort}`;
  expect(new Set(services.hosted.map((one) => `${originUid(one)} ${address(one)}`))).toEqual(
    new Set(services.own.filter(needsHost).map((one) => `${one.metadata.uid} ${address(one)}`)),
  );
  const claims = await sides(core.CLAIMS);
  expect(claims.hosted.map((one) => `${originUid(one)}`).sort()).toEqual(
    claims.own.map(({ metadata }) => `${metadata.uid}`).sort(),
  );
  for (const [kind, uses] of [
    [core.SECRETS, 'secrets'],
    [core.CONFIG_MAPS, 'configMaps'],
  ] as const) {
    const living = pods.own.filter((pod) => !isFinished(pod));
    const needed = living.flatMap((pod) =>
      [pod.metadata.name, ...referencesOf(pod)[uses]].map((name) => keyOf({ ...pod.metadata, name })),
    );
    expect(needed).toEqual(
      expect.arrayContaining((await host.list<KubeObject>(kind, options)).flatMap(originOf).map(keyOf)),
    );
  }
  const published = services.own.filter(({ spec }) => spec?.type === 'NodePort');
  expect(await host.list(core.NETWORK_POLICIES, options)).toHaveLength(
    3 + published.length + Math.sign(published.length),
  );
}

test(`after faults in the order of seed ${seed}, both sides agree, no pod has run twice and no volume is lost`, async () => {
  const tenant = await createReachableTenant({ namespace: await newNamespace(), name: 'demo' });
  const space = await spaceIn(tenant);
  await untilDnsRuns(tenant);
  const runs = new Set<string>();
  const server = createServer(({ url = '' }, response) => {
    runs.add(url);
    response.end();
  });
  const { address, port } = await listenForPods(server);

  await space.create(core.DEPLOYMENTS, 'web', { spec: replicated('web') });
  const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claimSpec() }];
  await space.create(core.STATEFUL_SETS, 'store', {
    spec: { ...replicated('store', { containers: [DATA_KEEPER] }), replicas: 2, volumeClaimTemplates },
  });
  const stored = async () => Promise.all((await space.untilPods('store', 2)).map((pod) => fileOf(pod, '/data/first')));
  const data = await stored();
  expect(data).toEqual([expect.any(String), expect.any(String)]);

  const stop = new AbortController();
  const churning = churn(space, `http://${address}:${port}`, stop.signal);
  try {
    const pauses = fc.sample(fc.noBias(fc.integer({ min: 5000, max: 35_000 })), { seed, numRuns: 10 });
    for (const [index, fault] of faultsOf(tenant).entries()) {
      await sleep(pauses[index] ?? 0);
      await fault();
    }
  } finally {
    stop.abort();
    await churning;
  }

  await untilAvailable(tenant, 400);
  await eventually(() => expectAgreement(tenant), 400);
  expect(await stored()).toEqual(data);
  const uids = [...runs].map((path) => path.split('/')[1]);
  expect(uids.length).toBeGreaterThan(5);
  expect(uids).toEqual([...new Set(uids)]);
  server.close();
});
