import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { messageOf } from '../../src/kube/errors.js';
import { CLAIMS, DEPLOYMENTS, NAMESPACES, NODES, PODS } from '../../src/kube/resources.js';
import { capn, doctor, checkLike, untilDoctorFinds, untilDoctorPasses } from '../support/capn.js';
import { expectWorking, podLives } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, MANAGER, managerPods, read } from '../support/host.js';
import { blocksOf } from '../support/manual.js';
import { kubectl, run } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { workloadNamespace } from '../support/syncer.js';
import { createReachableTenant, type Tenant } from '../support/tenant.js';
import { spaceIn } from '../support/workloads/tenant-space.js';
import { claimSpec, keepingData } from '../support/workloads/manifests.js';
import { fileOf } from '../support/workloads/network.js';
import type { Space } from '../support/workloads/space.js';

// This file removes the provider, its CRDs and Cluster API, so it runs last. `hack/lab up` puts them back.

const PACKAGES = join(process.env.CAPN_LAB_CACHE ?? '', 'packages');
const home = mkdtempSync(join(tmpdir(), 'capn-home-'));
afterAll(() => rmSync(home, { recursive: true }));
const newNamespace = useLab('installation');
let image: string;
let tenant: Tenant;
let space: Space;
let lives: string[];

/** As a user would: with `capn` on the PATH, far from the checkout. */
function shell(source: 'tarball' | 'git', script: string): Promise<string> {
  const PATH = [join(PACKAGES, source, 'bin'), process.env.PATH].join(delimiter);
  return run('bash', ['-euo', 'pipefail', '-c', `cd "$0"; exec 2>&1\n${script}`, home], {
    env: { PATH, IMAGE: image, XDG_DATA_HOME: join(home, 'data') },
  }).catch((error: Error & { stdout: string }) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)));
}

const commandsOf = (page: string, heading?: string) => blocksOf(page, 'sh', heading).join('\n');

async function allLives(): Promise<string[]> {
  const workloads = await host.list(PODS, { namespace: await workloadNamespace(tenant) });
  const ofWorkloads = workloads.map(
    ({ metadata, status }) => `${metadata.uid} ${status?.containerStatuses?.[0]?.restartCount}`,
  );
  return [...(await podLives(tenant)), ...ofWorkloads];
}

beforeAll(async () => {
  if (!existsSync(join(PACKAGES, 'git/bin/capn'))) throw new Error('install capn first: hack/lab packages');
  image = (await read(DEPLOYMENTS, MANAGER)).spec?.template.spec?.containers[0]?.image ?? '';
  tenant = await createReachableTenant({ namespace: await newNamespace(), name: 'kept' });
  space = await spaceIn(tenant);
  await space.create(CLAIMS, 'data', { spec: claimSpec() });
  await space.runPod('keeper', keepingData('data'));
  await untilDoctorPasses(tenant);
  lives = await allLives();
});

test('capn is also a kubectl plugin, with completion', async () => {
  const { namespace } = tenant;
  expect(await shell('tarball', `kubectl nested list -n ${namespace}`)).toMatch(/^kept +Available/m);
  expect(await shell('tarball', 'kubectl nested connect --help')).toMatch(/^Usage: kubectl nested connect/);
  expect(await shell('tarball', `kubectl __complete nested connect -n ${namespace} ''`)).toMatch(/^kept$/m);
});

test('installing again changes nothing, and another image is refused with the way to it', async () => {
  expect(await shell('tarball', 'capn install --image "$IMAGE"')).toContain('is already installed');
  await expect(shell('tarball', 'capn install --image example.test/other:v1')).rejects.toThrow(
    /already installed.*clusterctl delete/s,
  );
});

test('so is another Service range', async () => {
  await expect(shell('tarball', 'capn install --image "$IMAGE" --service-cidr 192.0.2.0/24')).rejects.toThrow(
    /--service-cidr auto/,
  );
});

test('with the provider removed, a tenant keeps running', async () => {
  await shell('tarball', commandsOf('docs/how-to/uninstall.md', 'The provider alone'));
  await eventually(async () => expect(await host.list(PODS, { namespace: MANAGER.namespace })).toEqual([]), 120);
  await expectWorking(tenant);
  const keeper = await space.read(PODS, 'keeper');
  expect(await fileOf(keeper, '/data/first')).toBe(keeper.metadata.uid);
  await expect(capn(['create', 'new', '-n', tenant.namespace])).rejects.toThrow(
    /Manager: it is not installed.*Nothing was created/s,
  );
});

test('the doctor sees what a stopped syncer leaves: stale Nodes, and a claim that is Bound only on the host', async () => {
  const node = { name: (await space.read(PODS, 'keeper')).spec?.nodeName ?? '' };
  await host.patch(NODES, node, { metadata: { labels: { changed: 'later' } } });
  await space.patch(CLAIMS, 'data', { status: { phase: 'Pending' } }, 'status');
  await space.createPod('late');
  await untilDoctorFinds(
    tenant,
    `Pod ${space.name}/late`,
    /the syncer has not created it on the host/,
    /Start the syncer/,
  );
  expect(await doctor(tenant)).toEqual(
    expect.arrayContaining([
      checkLike('Syncer', /not installed/, /capn install/),
      checkLike(`Node ${node.name}`, /lacks the host's labels changed=later/, /Start the syncer/),
      checkLike(
        `PersistentVolumeClaim ${space.name}/data`,
        /the host's PersistentVolumeClaim \S+ is Bound/,
        /Start the syncer/,
      ),
    ]),
  );
});

test('an image that the host cannot pull is named', async () => {
  const failure = /cannot pull image localhost\/absent:v1.*kind load docker-image/s;
  await expect(shell('git', 'capn install --image localhost/absent:v1')).rejects.toThrow(failure);
  await shell('git', commandsOf('docs/how-to/uninstall.md', 'The provider alone'));
  await eventually(async () => expect(await managerPods()).toEqual([]), 120);
});

test('from a git URL, capn installs the provider, which takes the tenant back with no restart, and makes another', async () => {
  await shell('git', 'capn install --image "$IMAGE"');
  await space.untilReady('late');
  await untilDoctorPasses(tenant);
  expect(await allLives()).toEqual(expect.arrayContaining(lives));
  expect(await shell('git', `capn create second -n ${tenant.namespace}`)).toContain('second is ready');
});

test('the steps that remove everything stop at a paused tenant, and otherwise leave nothing of ours', async () => {
  await host.patch(CLUSTERS, tenant, { spec: { paused: true } });
  // A user's shell goes on after an error.
  await expect(shell('git', `set +e\n${commandsOf('docs/how-to/uninstall.md', 'Everything')}`)).rejects.toThrow(
    'is paused',
  );
  expect(await managerPods()).toHaveLength(1);
  await host.patch(CLUSTERS, tenant, { spec: { paused: false } });
  await shell('git', commandsOf('docs/how-to/uninstall.md', 'Everything'));
  await eventually(async () => {
    const ours = (await kubectl(['get', 'namespaces,crds,clusterroles,clusterrolebindings', '-o=name'])).split('\n');
    expect(ours.filter((name) => /capn|nested/.test(name))).toEqual([]);
  }, 180);
  expect(readdirSync(join(home, 'data'))).toEqual([]);
});

test('from the tarball, the quick start works on a host with no Cluster API', async () => {
  // The namespace stays, since it holds the webhook certificate that the lab made in cert-manager's place.
  await shell('tarball', 'clusterctl delete --core cluster-api --include-crd');
  await eventually(
    async () => expect(await kubectl(['get', 'crds', '-o=name'])).not.toContain('/clusters.cluster.x-k8s.io'),
    120,
  );
  await expect(capn(['list'])).rejects.toThrow('the provider is not installed');

  const output = await shell('tarball', commandsOf('docs/how-to/quick-start.md'));
  expect(output).toMatch(/is installed\..*demo is ready.*^hello from a tenant$.*^yes$.*done +Deleted/ms);
  expect(await host.list(CLUSTERS)).toEqual([]);
  await eventually(async () =>
    expect((await host.list(NAMESPACES)).filter(({ metadata }) => metadata.name.startsWith('capn-demo'))).toEqual([]),
  );
});

test('on that host a pool needs nothing more, and on one without ClusterClasses capn names the step', async () => {
  const core = { namespace: 'capi-system', name: 'capi-controller-manager' };
  const create = 'capn pool create ci --size 0';
  expect(await shell('tarball', `${create}\ncapn claim ci -- kubectl get --raw /readyz\ncapn pool delete ci`)).toMatch(
    /^ok/m,
  );
  await eventually(async () => expect(await host.list(CLUSTERS)).toEqual([]), 120);

  const rolledOut = `kubectl -n ${core.namespace} rollout status deployment/${core.name}`;
  const whole = await read(DEPLOYMENTS, core);
  const off = await host.replace(
    DEPLOYMENTS,
    JSON.parse(JSON.stringify(whole).replace('ClusterTopology=true', 'ClusterTopology=false')),
  );
  await shell('tarball', rolledOut);
  const step = await eventually(async () => {
    const refusal = await shell('tarball', `${create} --no-wait && capn pool delete ci`).catch(messageOf);
    expect(refusal).toContain('has those turned off. Nothing was created');
    return /^ +(kubectl .*)$/m.exec(refusal)?.[1];
  });
  expect((await read(DEPLOYMENTS, core)).metadata.generation).toBe(off.metadata.generation);
  await shell('tarball', `${step}\n${rolledOut}`);
  await eventually(() => shell('tarball', create));
});
