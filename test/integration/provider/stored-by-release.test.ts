import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { ETCD_OF_LABEL } from '../../../src/api/labels.js';
import { etcdClaimName } from '../../../src/api/names.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NESTED_RESTORES, type NestedRestore } from '../../../src/api/nested-restore.js';
import { restoreReport } from '../../../src/cli/backup/restore.js';
import { isConditionTrue } from '../../../src/kube/conditions.js';
import { isDeleting, secretText } from '../../../src/kube/objects.js';
import {
  CLAIMS,
  CONFIG_MAPS,
  JOBS,
  PERSISTENT_VOLUMES,
  PODS,
  SECRETS,
  SERVICES,
  STORAGE_CLASSES,
} from '../../../src/kube/resources.js';
import { handoverReader } from '../../../src/protocol/handover.js';
import { eventually } from '../../support/eventually.js';
import { useProvider } from '../../support/in-process/provider.js';
import { loadStored, resourceOf, storedObjects } from '../../support/in-process/stored.js';
import { read, type Tenant, untilAvailable, untilCondition, untilGone } from '../../support/in-process/tenant.js';
import { blocksOf } from '../../support/manual.js';
import { run } from '../../support/shell.js';

// Each test goes on from the one before.

const provider = useProvider();
const cluster = { namespace: 'team', name: 'demo' };
const KEYS = 'capn-system-keys';
const ETCD_CLAIM = { namespace: cluster.namespace, name: etcdClaimName(cluster.name) };
const inDefault = (name: string) => ({ namespace: 'default', name });
const ofKind = (pattern: RegExp) => storedObjects().filter(({ kind = '' }) => pattern.test(kind));
let tenant: Tenant;
let podsBefore: string[];

const kubectl = (...args: string[]) => provider.host.kubectl(['-n', cluster.namespace, ...args]);
const setPaused = (paused: boolean) => provider.host.client.patch(CLUSTERS, cluster, { spec: { paused } });
const until = (type: string, wanted?: Parameters<typeof untilCondition>[4], seconds?: number) =>
  untilCondition(provider.host.client, NESTED_CONTROL_PLANES, cluster, type, wanted, seconds);
const etcdVolume = async () => ({
  name: (await read(provider.host.client, CLAIMS, ETCD_CLAIM)).spec?.volumeName ?? '',
});
const volumeOf = async (name: string) => ({
  name: (await read(tenant.client, CLAIMS, inDefault(name))).spec?.volumeName ?? '',
});
const policyOf = async (volume: { name: string }) =>
  (await read(provider.host.client, PERSISTENT_VOLUMES, volume)).spec?.persistentVolumeReclaimPolicy;

function runbook(page: string, heading: string, env: Record<string, string> = {}): Promise<string> {
  const { tools, kubeconfig, folder } = provider.host.server;
  const commands = blocksOf(page, 'sh', heading);
  expect(commands).not.toEqual([]);
  const script = [`kubectl() { "$TOOLS/kubectl" -n ${cluster.namespace} "$@"; }`, ...commands].join('\n');
  return run('bash', ['-euo', 'pipefail', '-c', script], {
    env: { ...env, TOOLS: tools, TMPDIR: folder, KUBECONFIG: kubeconfig },
  });
}

async function restore(name: string, source: NestedRestore['spec']['source']): Promise<NestedRestore['status']> {
  const { client } = provider.host;
  const metadata = { namespace: cluster.namespace, name };
  await client.create(NESTED_RESTORES, { metadata, spec: { clusterName: cluster.name, source } });
  return eventually(async () => {
    const { status } = await read(client, NESTED_RESTORES, metadata);
    expect(status).toMatchObject({ phase: 'Completed' });
    return status;
  }, 180);
}

async function hostPods(): Promise<string[]> {
  const pods = await provider.host.client.list(PODS);
  const staying = pods.filter(
    ({ metadata }) => !metadata.namespace?.endsWith('-system') && !metadata.deletionTimestamp,
  );
  return staying.map(({ metadata }) => `${metadata.name} ${metadata.uid}`);
}

async function password(): Promise<string> {
  return secretText(await read(tenant.client, SECRETS, inDefault('database')), 'password');
}

beforeAll(async () => {
  const { host, manager, syncer } = provider;
  await syncer.without(() =>
    manager.without(async () => {
      await loadStored(host);
      // Four of the control plane, and two of the tenant.
      await eventually(async () => expect(await hostPods()).toHaveLength(6));
      podsBefore = await hostPods();
    }),
  );
});

test('its hand-over Secret can be read', () => {
  const [secret] = ofKind(/^Secret$/).filter(({ metadata }) => metadata.namespace === 'capn-system-tenants');
  expect(secret && handoverReader()(secret).settings).toMatchObject({ format: 1, cluster: 'team/demo' });
});

test("while it is still paused, the Cluster comes to own its parts, and etcd's volume and keys are kept", async () => {
  const { client } = provider.host;
  const parts = storedObjects().filter(({ metadata }) =>
    metadata.ownerReferences?.some(({ kind }) => [NESTED_CONTROL_PLANES.kind, NESTED_CLUSTERS.kind].includes(kind)),
  );
  expect(parts.length).toBeGreaterThan(15);
  await until('Paused');
  await eventually(async () => {
    for (const part of parts) {
      const { name, ownerReferences = [] } = (await read(client, resourceOf(part), part.metadata)).metadata;
      expect([name, ...ownerReferences.map(({ kind }) => kind)]).toContain(CLUSTERS.kind);
    }
    const volume = await etcdVolume();
    expect(await policyOf(volume)).toBe('Retain');
    const keys = await read(client, SECRETS, { namespace: cluster.namespace, name: 'demo-encryption' });
    expect((await read(client, SECRETS, { namespace: KEYS, ...volume })).data).toEqual(keys.data);
    expect(Object.values(keys.metadata.annotations ?? {})).toContain(
      (await read(client, CLUSTERS, cluster)).metadata.uid,
    );
  }, 20);
});

describe('once it is no longer paused', () => {
  beforeAll(async () => {
    // As on OpenShift, where the control plane was let in with the default IDs. It has to keep them.
    await kubectl('annotate', 'namespace', cluster.namespace, 'openshift.io/sa.scc.uid-range=1000660000/10000');
    await setPaused(false);
    await until('Paused', { status: 'False' });
    tenant = await provider.connectTenant(cluster);
    await eventually(password, 120);
    await untilAvailable(provider.host, cluster);
  });

  test('its etcd volume opens, with its encrypted Secrets', async () => {
    expect(await password()).toBe('kept-safe');
  });

  test('its Corefile and DNS Service, which nobody had edited, become those of a new tenant', async () => {
    await eventually(async () => {
      const { data } = await read(tenant.client, CONFIG_MAPS, { namespace: 'kube-system', name: 'coredns' });
      expect(data?.Corefile).toMatch(/^\.:53 {[^]* kubernetes cluster\.local /);
      const { metadata } = await read(tenant.client, SERVICES, { namespace: 'kube-system', name: 'kube-dns' });
      expect(metadata.annotations).toMatchObject({ 'prometheus.io/scrape': 'true' });
    });
  });

  test('a new pod runs, and no pod has been replaced or is due to be', async () => {
    const { client } = provider.host;
    await tenant.kubectl(['run', 'after', '--image=busybox:1']);
    await tenant.kubectl(['wait', 'pod/after', '--for=condition=Ready', '--timeout=2m']);
    expect(await hostPods()).toEqual(expect.arrayContaining(podsBefore));
    for (const workload of ofKind(/^(Deployment|StatefulSet)$/)) {
      expect((await read(client, resourceOf(workload), workload.metadata)).spec).toEqual(workload.spec);
    }
    // The newer etcd image waits for a restart that somebody asks for.
    await until('UpToDate', { status: 'False', message: /demo-etcd/ });
    await untilCondition(client, NESTED_CONTROL_PLANES, cluster, 'SettingsAllowed');
    await untilCondition(client, NESTED_CLUSTERS, cluster, 'SettingsAllowed');
  });

  test("the provider's own objects keep every field, and its CAs and keys stay", async () => {
    const { client } = provider.host;
    for (const object of ofKind(/^Nested/)) {
      expect((await read(client, resourceOf(object), object.metadata)).spec).toEqual(object.spec);
    }
    const secrets = ofKind(/^Secret$/).filter(({ metadata }) =>
      /^demo-(ca|etcd|proxy|sa|encryption)$/.test(metadata.name),
    );
    expect(secrets).toHaveLength(5);
    for (const secret of secrets) {
      expect(secret).toHaveProperty('data', (await read(client, SECRETS, secret.metadata)).data);
    }
  });

  test('its backup restores', async () => {
    await tenant.kubectl(['delete', 'secret/database', 'configmap/settings']);
    await restore('back', { backupName: 'first' });
    await untilAvailable(provider.host, cluster);
    expect(await eventually(password)).toBe('kept-safe');
    expect((await read(tenant.client, CONFIG_MAPS, inDefault('settings'))).data).toEqual({ colour: 'green' });
  });

  test("it is backed up again, while a CronJob's Job runs", async () => {
    const { client } = provider.host;
    // The CronJob makes up for a run that has fallen due since the release stored it.
    await tenant.kubectl([
      'patch',
      'cronjob/report',
      '--patch={"spec":{"schedule":"0 0 29 2 *","startingDeadlineSeconds":10}}',
    ]);
    await tenant.kubectl(['delete', 'jobs', '--all', '--cascade=foreground']);
    await tenant.kubectl(['create', 'job', 'tonight', '--from=cronjob/report']);
    await tenant.kubectl(['wait', 'job/tonight', '--for=jsonpath={.status.ready}=1', '--timeout=1m']);
    const { spec } = await read(client, NESTED_BACKUPS, { namespace: cluster.namespace, name: 'first' });
    const { metadata } = await client.create(NESTED_BACKUPS, {
      metadata: { namespace: cluster.namespace, name: 'second' },
      spec: { ...spec, volumes: { enabled: false } },
    });
    await untilCondition(client, NESTED_BACKUPS, metadata, 'Ready');
    expect((await read(client, NESTED_BACKUPS, metadata)).status?.phase).toBe('Completed');
  });

  describe('in a pause', () => {
    beforeAll(async () => {
      await setPaused(true);
      await until('Paused');
    });
    afterAll(() => setPaused(false));

    test('its control plane can be deleted in the foreground and replaced, and nothing goes with it', async () => {
      const inventory = async () => [
        ...(await hostPods()),
        ...(await provider.host.client.list(SECRETS, { namespace: cluster.namespace })).map(
          ({ metadata }) => metadata.uid,
        ),
      ];
      const before = await inventory();
      await kubectl('delete', 'ncp/demo', '--cascade=foreground', '--wait=false');
      await until('Deleting', { reason: 'StillInUse' }, 20);
      await runbook('docs/how-to/deletion.md', 'A deleted part', { PART: 'ncp/demo' });
      await until('Available', undefined, 20);
      expect(isDeleting(await read(provider.host.client, NESTED_CONTROL_PLANES, cluster))).toBe(false);
      expect(await inventory()).toEqual(before);
    });

    test('Available turns false within 15 s of losing etcd, and true when that is back', async () => {
      const { client, kubelet } = provider.host;
      kubelet.ignores = () => true;
      const program = kubelet.programOf(
        await read(client, PODS, { namespace: cluster.namespace, name: 'demo-etcd-0' }),
      );
      const frozenAt = Date.now();
      program?.signal('SIGSTOP');
      try {
        const { lastTransitionTime } = await until('Available', { status: 'False', reason: 'EtcdUnreachable' }, 25);
        expect(Date.parse(lastTransitionTime) - frozenAt).toBeLessThan(15_000);
      } finally {
        program?.signal('SIGCONT');
        kubelet.ignores = () => false;
      }
      await until('Available', undefined, 20);
      const object = await read(client, NESTED_CONTROL_PLANES, cluster);
      const types = [
        'Paused',
        'EtcdReady',
        'EtcdMembersReady',
        'APIServerReady',
        'ControllerManagerReady',
        'SchedulerReady',
      ];
      expect(types.filter((type) => !isConditionTrue(object, type))).toEqual([]);
      expect(object.status?.availableReplicas).toBe(1);
    });
  });

  describe("restored after etcd's claim was deleted", () => {
    let former: { name: string };
    let status: NestedRestore['status'];

    beforeAll(async () => {
      const { client } = provider.host;
      // The new claim has to be on the node of the backup's.
      const { provisioner } = await read(client, STORAGE_CLASSES, { name: 'standard' });
      await client.create(STORAGE_CLASSES, {
        metadata: { name: 'late' },
        provisioner,
        volumeBindingMode: 'WaitForFirstConsumer',
      });
      await kubectl('annotate', 'storageclass/late', 'storageclass.kubernetes.io/is-default-class=true');
      former = await etcdVolume();
      await kubectl('delete', `pvc/${ETCD_CLAIM.name}`, 'pod/demo-etcd-0', '--wait=false');
      await until('EtcdReady', { reason: 'ClaimMissing', message: /is gone/ });
      status = await restore('again', { backupName: 'second', suspendCronJobs: true });
    });

    test("it keeps that claim's volume and keys, which hold the writes since the backup", async () => {
      const { client } = provider.host;
      await until('EtcdMembersReady');
      await until('SafeguardsReady');
      expect(await etcdVolume()).not.toEqual(former);
      expect(await read(client, PERSISTENT_VOLUMES, former)).toMatchObject({
        spec: { persistentVolumeReclaimPolicy: 'Retain' },
        status: { phase: 'Released' },
      });
      await read(client, SECRETS, { namespace: KEYS, ...former });
    });

    test('as a clone is, it does not go on with the run of a CronJob that was under way', async () => {
      expect(restoreReport(status)).toMatch(/^CronJobs.*: default\/report\nUnfinished Jobs.*: default\/tonight$/m);
      await eventually(async () => {
        expect(isConditionTrue(await read(tenant.client, JOBS, inDefault('tonight')), 'Suspended')).toBe(true);
        expect(await tenant.client.list(PODS, { labelSelector: 'job-name=tonight' })).toEqual([]);
      }, 30);
    });

    test('the step for going back to the release frees only the volumes that are in use and not retained', async () => {
      const volumes = [await etcdVolume(), await volumeOf('data'), await volumeOf('retained'), former];
      const policies = () => Promise.all(volumes.map(policyOf));
      await provider.manager.without(async () => {
        await runbook('docs/how-to/uninstall.md', 'Going back to 0.1.0');
        expect(await policies()).toEqual(['Delete', 'Delete', 'Retain', 'Retain']);
      });
      await eventually(async () => expect(await policies()).toEqual(Array(4).fill('Retain')), 20);
    });
  });

  test("its retained volume outlives the Cluster, and the other goes with etcd's and their keys", async () => {
    const { client } = provider.host;
    const [retained, other] = await Promise.all([volumeOf('retained'), volumeOf('data')]);
    await client.delete(CLUSTERS, { metadata: cluster });
    await untilGone(client, CLUSTERS, cluster);
    await untilGone(client, PERSISTENT_VOLUMES, other);
    const { spec, metadata } = await read(client, PERSISTENT_VOLUMES, retained);
    expect(spec?.persistentVolumeReclaimPolicy).toBe('Retain');
    expect(metadata.deletionTimestamp).toBeUndefined();
    expect(await client.list(PERSISTENT_VOLUMES, { labelSelector: ETCD_OF_LABEL })).toEqual([]);
    expect(await client.list(SECRETS, { namespace: KEYS })).toEqual([]);
  });
});
