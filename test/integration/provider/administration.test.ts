import { once } from 'node:events';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS, MACHINE_DEPLOYMENTS, MACHINES } from '../../../src/api/cluster-api.js';
import { APPLIED_ANNOTATION, type Component, componentLabels } from '../../../src/api/labels.js';
import { KEYRING_KEY } from '../../../src/api/names.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NESTED_MACHINES } from '../../../src/api/nested-machine.js';
import { NESTED_RESTORES } from '../../../src/api/nested-restore.js';
import { restoreReport } from '../../../src/cli/backup/restore.js';
import { microTimestamp } from '../../../src/kube/clock.js';
import { findCondition, isConditionTrue } from '../../../src/kube/conditions.js';
import { type KubeObject, secretText } from '../../../src/kube/objects.js';
import { labelSelector } from '../../../src/kube/paths.js';
import * as core from '../../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../../src/pki/certificate.js';
import { EXEMPTION_NAME } from '../../../src/syncer/admission/exemption.js';
import { hostLabels } from '../../../src/syncer/naming.js';
import { eventually } from '../../support/eventually.js';
import { useProvider } from '../../support/in-process/provider.js';
import {
  applyCluster,
  read,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilGone,
} from '../../support/in-process/tenant.js';

const provider = useProvider();
const namespace = 'team';
const demo = { namespace, name: 'demo' };
const inDefault = (name: string) => ({ namespace: 'default', name });
const LEASE = { namespace: 'kube-system', name: 'kube-controller-manager' };
const CLAIM = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const EVERYTHING = { operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'] };
let tenant: Tenant;
let webhook: Server | undefined;

const until = (type: string, wanted?: Parameters<typeof untilCondition>[4], seconds?: number) =>
  untilCondition(provider.host.client, NESTED_CONTROL_PLANES, demo, type, wanted, seconds);

const untilInfrastructure = (type: string, wanted?: Parameters<typeof untilCondition>[4], seconds?: number) =>
  untilCondition(provider.host.client, NESTED_CLUSTERS, demo, type, wanted, seconds);

async function podOf(component: Component): Promise<core.Pod> {
  const selector = labelSelector(componentLabels('demo', component));
  const [pod] = await provider.host.client.list(core.PODS, { namespace, labelSelector: selector });
  return pod ?? Promise.reject(new Error(`there is no ${component}`));
}

async function addAdmission(kind: string, name: string, fields: object): Promise<void> {
  const object = { apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name }, ...fields };
  await tenant.kubectl(['create', '--validate=false', '--filename=-'], { input: JSON.stringify(object) });
}

async function addPolicy(name: string, rule: object): Promise<void> {
  const spec = { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: 'false' }] };
  await addAdmission('ValidatingAdmissionPolicy', name, { spec });
  await addAdmission('ValidatingAdmissionPolicyBinding', name, {
    spec: { policyName: name, validationActions: ['Deny'] },
  });
}

function addWebhook(name: string, clientConfig: object, rule = EVERYTHING): Promise<void> {
  const common = { admissionReviewVersions: ['v1'], sideEffects: 'None', failurePolicy: 'Fail', rules: [rule] };
  return addAdmission('ValidatingWebhookConfiguration', name, {
    webhooks: [{ name: `${name}.example.test`, clientConfig, ...common }],
  });
}

const untilRefused = ({ client }: Tenant, cause: RegExp) =>
  eventually(
    () =>
      expect(client.create(core.CONFIG_MAPS, { metadata: inDefault('a') }, { dryRun: true })).rejects.toThrow(cause),
    20,
  );

beforeAll(async () => {
  tenant = await provider.createTenant({ ...demo, workers: 2 });
});
afterEach(() => {
  provider.host.kubelet.ignores = () => false;
  provider.manager.intercept = undefined;
  provider.syncer.intercept = undefined;
  provider.manager.aheadMilliseconds = 0;
});
afterAll(() => webhook?.close().closeAllConnections());

describe('status', () => {
  test.each([
    ['apiserver', 'APIUnreachable', true],
    ['etcd', 'EtcdUnreachable', false],
  ] as const)('with its %s frozen and no pod changed, a tenant is unavailable in 15 s', async (part, reason, etcd) => {
    const { client, kubelet } = provider.host;
    kubelet.ignores = () => true;
    const program = kubelet.programOf(await podOf(part));
    const frozenAt = Date.now();
    program?.signal('SIGSTOP');
    try {
      const { lastTransitionTime } = await until('Available', { status: 'False', reason }, 25);
      expect(Date.parse(lastTransitionTime) - frozenAt).toBeLessThan(15_000);
      const object = await read(client, NESTED_CONTROL_PLANES, demo);
      const types = ['APIServerReady', 'ControllerManagerReady', 'SchedulerReady', 'EtcdReady'];
      expect(types.map((type) => isConditionTrue(object, type))).toEqual([false, false, false, etcd]);
      expect(object.status?.availableReplicas).toBe(0);
    } finally {
      program?.signal('SIGCONT');
    }
    await until('Available', undefined, 20);
  });

  test('a conflict on the host that lasts shows in a condition', async () => {
    const { manager, host } = provider;
    manager.intercept = async (request, send) =>
      request.method === 'PATCH' && request.path.includes('/services/demo-apiserver')
        ? { status: 409, body: Readable.from(['{"message":"for ever"}']) }
        : send();
    const service = { namespace, name: 'demo-apiserver' };
    await host.client.patch(core.SERVICES, service, { metadata: { annotations: { [APPLIED_ANNOTATION]: null } } });
    expect((await until('Available', { reason: 'ReconcileFailed' }, 30)).message).toContain('for ever');
    manager.intercept = undefined;
    await until('Available', undefined, 30);
  });

  test('a controller manager that stops is noticed, and takes its Lease at once when it restarts in place', async () => {
    const { client, kubelet } = provider.host;
    const pod = await podOf('controller-manager');
    const holder = async () => (await read(tenant.client, core.LEASES, LEASE)).spec?.holderIdentity;
    kubelet.ignores = () => true;
    await kubelet.programOf(pod)?.end();
    const spec = {
      holderIdentity: `${pod.metadata.name}_earlier`,
      leaseDurationSeconds: 3600,
      acquireTime: microTimestamp(new Date()),
    };
    await tenant.client.apply(core.LEASES, { metadata: LEASE, spec });
    const stoppedAt = Date.now();
    const { lastTransitionTime } = await until('Available', { reason: 'LeaseNotRenewed' }, 25);
    expect(Date.parse(lastTransitionTime) - stoppedAt).toBeLessThan(15_000);

    const ended = { lastState: { terminated: { exitCode: 1, finishedAt: new Date().toISOString() } }, restartCount: 1 };
    const containerStatuses = pod.status?.containerStatuses?.map((status) => ({ ...status, ...ended }));
    await client.patch(core.PODS, pod.metadata, { status: { containerStatuses } }, { subresource: 'status' });
    await eventually(async () => expect(await tenant.client.get(core.LEASES, LEASE)).toBeUndefined(), 15);
    kubelet.ignores = () => false;
    await eventually(async () => expect(await holder()).not.toBe(spec.holderIdentity), 20);
    await until('Available', undefined, 20);
  });
});

test('a cordoned Machine goes though the tenant refuses to let its pods go, but not past a disruption budget', async () => {
  const { manager, host } = provider;
  await host.kubectl(['wait', 'machines', '--all', '-n', namespace, '--for=jsonpath={.status.phase}=Running']);
  const [{ metadata: machine } = { metadata: demo }] = await host.client.list(MACHINES);
  const overrides = `--overrides=${JSON.stringify({ spec: { nodeName: machine.name } })}`;
  const pods = ['unevictable', 'undeletable', 'budgeted'];
  for (const name of pods) await tenant.kubectl(['run', name, '--image=busybox:1', overrides]);
  await tenant.kubectl(['create', 'poddisruptionbudget', 'budgeted', '--selector=run=budgeted', '--min-available=1']);
  await addPolicy('unevictable', { ...EVERYTHING, resources: ['pods/eviction'], resourceNames: ['unevictable'] });
  await addPolicy('undeletable', { ...EVERYTHING, operations: ['DELETE'], resourceNames: ['undeletable'] });
  await tenant.kubectl(['wait', 'pods', ...pods, '--for=condition=Ready']);
  await eventually(() =>
    expect(tenant.kubectl(['delete', 'pod', 'undeletable', '--dry-run=server'])).rejects.toThrow(/denied/),
  );
  await host.client.patch(MACHINES, machine, { metadata: { annotations: { 'cluster.x-k8s.io/delete-machine': '' } } });
  await host.client.patch(MACHINE_DEPLOYMENTS, demo, { spec: { replicas: 1 } });
  await untilCondition(host.client, MACHINES, machine, 'Deleting', { message: /disruption budget/ });

  let looks = 0;
  manager.intercept = (request, send) => {
    if (request.path.includes('spec.nodeName')) looks++;
    // Spares the test the client's own waits after a 429.
    return send().then((response) => ({ ...response, retryAfterSeconds: 0 }));
  };
  /** Moves the manager's clock, has it look, and tells whether that left the Node. */
  const keepsNodeAt = async (seconds: number) => {
    manager.aheadMilliseconds = 1000 * seconds;
    // The first look may have read the clock before, and the second has ended once the third begins.
    const wanted = looks + 3;
    const hasNode = async () => !!(await tenant.client.get(core.NODES, { name: machine.name }));
    await eventually(async () => {
      const annotations = { 'example.com/time': String(Date.now()) };
      await host.client.patch(NESTED_MACHINES, machine, { metadata: { annotations } });
      expect(looks >= wanted || !(await hasNode())).toBe(true);
    });
    return hasNode();
  };
  expect([await keepsNodeAt(60), await keepsNodeAt(120)]).toEqual([true, true]);
  await tenant.kubectl(['delete', 'pod', 'budgeted']);
  expect([await keepsNodeAt(120), await keepsNodeAt(180)]).toEqual([true, false]);

  await eventually(async () => {
    const events = await host.client.list(core.EVENTS, { namespace, fieldSelector: 'reason=DrainSkipped' });
    expect(events.map(({ message }) => message)).toEqual([expect.stringContaining("Policy 'undeletable'")]);
  });
  await tenant.kubectl(['delete', 'validatingadmissionpolicies', 'unevictable', 'undeletable']);
  await eventually(() => tenant.kubectl(['delete', 'pods', ...pods, '--ignore-not-found', '--wait=false']));
  // Cluster API looks again only after 20 s, so the last test is the one to see the Machine gone.
});

test("a webhook's Service that is half-way to a new address gets it, though only that webhook could admit it", async () => {
  const name = inDefault('halfway');
  const configuration = 'validatingwebhookconfiguration/halfway';
  await tenant.kubectl(['create', 'deployment', name.name, '--image=busybox:1']);
  await tenant.kubectl(['expose', 'deployment', name.name, '--port=443']);
  await tenant.kubectl(['wait', 'deployment', name.name, '--for=condition=Available']);
  const { metadata, spec } = await read(tenant.client, core.SERVICES, name);
  await provider.syncer.without(async () => {
    const { selector, ports } = spec ?? {};
    await tenant.client.replace(core.SERVICES, {
      metadata: { ...metadata, annotations: { 'nested.cluster.x-k8s.io/readdressing': JSON.stringify(spec) } },
      spec: { type: 'ExternalName', externalName: 'readdressing.invalid', selector, ports },
    });
    await addWebhook(name.name, { service: name }, { ...EVERYTHING, resources: ['services'] });
    await eventually(() =>
      expect(tenant.kubectl(['delete', 'service', name.name, '--dry-run=server'])).rejects.toThrow(/calling webhook/),
    );
  });

  await eventually(async () => {
    expect((await read(tenant.client, core.SERVICES, name)).spec).toEqual(spec);
    expect(await tenant.kubectl(['get', configuration, '--output=json'])).not.toContain(EXEMPTION_NAME);
  }, 30);
  await tenant.kubectl(['delete', configuration, 'deployment/halfway']);
  await eventually(() => tenant.client.delete(core.SERVICES, { metadata: name }));
});

describe('a tenant that refuses everything', () => {
  beforeAll(async () => {
    const { client } = tenant;
    await client.create(core.SECRETS, { metadata: inDefault('old'), data: { text: btoa('kept') } });
    await client.create(core.CLAIMS, { metadata: inDefault('data'), spec: CLAIM });
    await tenant.kubectl(['create', 'cronjob', 'report', '--image=busybox:1', '--schedule=0 0 1 1 *']);
    for (const name of ['guard', 'app']) await tenant.kubectl(['create', 'deployment', name, '--image=busybox:1']);
    await tenant.kubectl(['expose', 'deployment', 'guard', '--port=443']);
    await tenant.kubectl(['wait', 'deployment', '--all', '--for=condition=Available']);
    await tenant.kubectl(['wait', 'pvc/data', '--for=jsonpath={.status.phase}=Bound']);

    const validity = { now: new Date(), lifetimeSeconds: 3600 };
    const authority = createAuthority('webhook', validity);
    const profile = { commonName: 'webhook', usages: ['server'], altNames: ['127.0.0.1'] } as const;
    webhook = createServer(issueCertificate(authority, profile, validity), (request, response) => {
      const refuse = (review: unknown) => {
        const { uid } = (review as { request: { uid: string } }).request;
        const verdict = { uid, allowed: false, status: { code: 409, reason: 'Conflict', message: 'never' } };
        const answer = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: verdict };
        response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
      };
      json(request).then(refuse, () => response.destroy());
    });
    await once(webhook.listen(0, '127.0.0.1'), 'listening');
    const url = `https://127.0.0.1:${(webhook.address() as AddressInfo).port}`;
    await addWebhook('conflict', { url, caBundle: btoa(authority.cert) });
    await untilRefused(tenant, /never/);
  });

  test('has its CA and its encryption key rotated', async () => {
    const { client } = provider.host;
    const keys = async () =>
      JSON.parse(secretText(await read(client, core.SECRETS, { namespace, name: 'demo-encryption' }), KEYRING_KEY));
    const [before] = await keys();
    const after = new Date().toISOString();
    const spec = {
      certificates: { rotation: { after, overlapSeconds: 0 } },
      apiServer: { encryption: { rotateAfter: after } },
    };
    const { metadata } = await client.patch(NESTED_CONTROL_PLANES, demo, { spec });
    await eventually(async () => {
      const object = await read(client, NESTED_CONTROL_PLANES, demo);
      for (const type of ['AuthoritySettled', 'EncryptionSettled', 'Available'])
        expect(findCondition(object, type)).toMatchObject({ status: 'True', observedGeneration: metadata.generation });
    }, 120);

    await expect(tenant.client.list(core.PODS)).rejects.toThrow(/Unauthorized/);
    tenant = await provider.connectTenant(demo);
    expect(await keys()).toEqual([expect.not.objectContaining({ name: before.name })]);
    expect(secretText(await read(tenant.client, core.SECRETS, inDefault('old')), 'text')).toBe('kept');
  }, 300_000);

  test('shows that its controller manager and scheduler are refused their Leases, and stays available', async () => {
    for (const type of ['ControllerManagerReady', 'SchedulerReady']) {
      const { message } = await until(type, { status: 'False', reason: 'LeaseRefused' }, 30);
      expect(message).toMatch(/cannot create Lease.*never/);
    }
    await until('Available', undefined, 5);
  });

  describe('with a backup', () => {
    const source = { backupName: 'first' };

    beforeAll(async () => {
      const { client } = provider.host;
      // Nothing answers at this Service, as nothing does until a webhook's pod has started.
      await tenant.kubectl(['delete', 'validatingwebhookconfiguration', 'conflict']);
      await addWebhook('guard', { service: inDefault('guard') });
      await addPolicy('deny', EVERYTHING);
      await untilRefused(tenant, /ValidatingAdmissionPolicy 'deny'/);

      // The backup's claim has to be on the node of each etcd that reads it.
      const { provisioner } = await read(client, core.STORAGE_CLASSES, { name: 'standard' });
      await client.create(core.STORAGE_CLASSES, {
        metadata: { name: 'late' },
        provisioner,
        volumeBindingMode: 'WaitForFirstConsumer',
      });
      await client.create(core.CLAIMS, {
        metadata: { namespace, name: 'backups' },
        spec: { ...CLAIM, storageClassName: 'late' },
      });
      await client.create(core.SECRETS, { metadata: { namespace, name: 'key' }, data: { passphrase: btoa('secret') } });
      const storage = { claimName: 'backups', passphraseSecretName: 'key' };
      // No container runs here, so the copying of volumes is tested in the lab.
      const spec = { clusterName: 'demo', storage, volumes: { enabled: false } };
      const { metadata } = await client.create(NESTED_BACKUPS, { metadata: { namespace, name: 'first' }, spec });
      await untilCondition(client, NESTED_BACKUPS, metadata, 'Ready');
    });

    /** Deletes a new restore just before the status write that would begin the phase. Returns the phases stored. */
    async function deleteBefore(phase: string): Promise<string[]> {
      const { client } = provider.host;
      const metadata = { namespace, name: phase.toLowerCase() };
      const stored = new Set<string>();
      provider.manager.intercept = async ({ path, body = '' }, send) => {
        const written = path.includes(`/${metadata.name}/status`) && /phase(?:":"|","value":")(\w+)"/.exec(body)?.[1];
        if (written === phase) await client.delete(NESTED_RESTORES, { metadata });
        const response = await send();
        if (written && response.status === 200) stored.add(written);
        return response;
      };
      await client.create(NESTED_RESTORES, { metadata, spec: { clusterName: 'demo', source } });
      await untilGone(client, NESTED_RESTORES, metadata);
      await until('Available');
      return [...stored];
    }

    /** A restore takes the revision far ahead. */
    const isRestored = async () =>
      Number((await tenant.client.pages(core.NAMESPACES).next()).value.metadata.resourceVersion) > 1e9;

    test('is cloned with its webhook running, its CronJobs suspended and its users still refused', async () => {
      const { host } = provider;
      const name = { namespace, name: 'copy' };
      const kept: string[] = [];
      provider.manager.intercept = async (request, send) => {
        if (request.path.includes('/deployments/copy-controller-manager') && request.method === 'PATCH') {
          const [restore] = await host.client.list(NESTED_RESTORES, { namespace });
          kept.push(...(restore?.status?.suspendedCronJobs ?? ['too early']));
        }
        return send();
      };
      await applyCluster(host, {
        ...name,
        workers: 1,
        controlPlane: { restoreFrom: source, etcd: { storage: { className: 'late' } } },
      });
      await untilAvailable(host, name);
      const copy = await provider.connectTenant(name);
      const onHost = (where: string, labels: Record<string, string>) =>
        host.client.list(core.PODS, {
          namespace: copy.workloadNamespace,
          labelSelector: labelSelector(hostLabels(where, labels)),
        });
      await eventually(async () => {
        expect(await onHost('default', { app: 'guard' })).toHaveLength(1);
        expect(await onHost('kube-system', { 'k8s-app': 'kube-dns' })).not.toEqual([]);
        const kinds = 'validatingwebhookconfigurations,validatingadmissionpolicies';
        expect(await copy.kubectl(['get', kinds, '--output=json'])).not.toContain(EXEMPTION_NAME);
      });
      expect(await onHost('default', { app: 'app' })).toEqual([]);
      await untilRefused(copy, /ValidatingAdmissionPolicy 'deny'/);
      const nodes = await copy.client.list(core.NODES);
      expect(nodes.map(({ metadata }) => metadata.name)).toEqual([expect.stringMatching(/^copy-/)]);

      expect(new Set(kept)).toEqual(new Set(['default/report']));
      expect((await read(copy.client, core.CRON_JOBS, inDefault('report'))).spec?.suspend).toBe(true);
      const [restore] = await host.client.list(NESTED_RESTORES, { namespace });
      expect(restoreReport(restore?.status)).toMatch(/no data.*: default\/data\n.*suspended.*: default\/report\n/);
    }, 300_000);

    test('keeps its data if a restore is deleted in the last moment of Staging', async () => {
      expect(await deleteBefore('Swapping')).toEqual(['Verifying', 'Stopping', 'Staging']);
      expect(await isRestored()).toBe(false);
    });

    test('is told that a restore which was deleted later has completed, and keeps its CronJobs', async () => {
      expect((await deleteBefore('Starting')).at(-1)).toBe('Completed');
      expect(await isRestored()).toBe(true);
      const events = await provider.host.client.list(core.EVENTS, { namespace });
      expect(events.map(({ reason }) => reason)).toContain('RestoreNotCancelled');
      expect((await read(tenant.client, core.CRON_JOBS, inDefault('report'))).spec?.suspend).toBe(false);
    });

    test('sleeps, shows what fails meanwhile, wakes for a pod that ends, and shows that it refuses that news', async () => {
      const { host, syncer } = provider;
      syncer.intercept = async (request, send) =>
        request.path.includes('/networkpolicies/capn-wake-')
          ? { status: 403, body: Readable.from(['{"message":"over quota"}']) }
          : send();
      await host.client.patch(NESTED_CONTROL_PLANES, demo, { spec: { sleep: { after: new Date().toISOString() } } });
      await until('Asleep');
      await untilInfrastructure(
        'SyncReady',
        { reason: 'SyncFailed', message: /cannot wake the tenant.*over quota/ },
        15,
      );
      await syncer.without(() =>
        untilInfrastructure('Ready', { reason: 'SyncerUnavailable', message: /can wake the tenant/ }, 15),
      );

      const app = {
        namespace: tenant.workloadNamespace,
        labelSelector: labelSelector(hostLabels('default', { app: 'app' })),
      };
      for (const pod of await host.client.list(core.PODS, app)) await host.kubelet.finish(pod, 1);
      await until('Available');
      await untilRefused(tenant, /ValidatingAdmissionPolicy 'deny'/);
      const { message } = await untilInfrastructure('SyncReady', { reason: 'SyncFailed', message: /be synced/ }, 20);
      expect(message).toContain("ValidatingAdmissionPolicy 'deny'");
      await untilInfrastructure('Ready', undefined, 5);
    }, 300_000);

    test('loses a Machine that is deleted, and its Node', async () => {
      const { client } = provider.host;
      const selector = labelSelector({ 'cluster.x-k8s.io/cluster-name': 'demo' });
      // Woken only for its pod, it would otherwise sleep again as soon as the Machines are gone.
      await client.patch(NESTED_CONTROL_PLANES, demo, { spec: { sleep: { wakeAfter: new Date().toISOString() } } });
      provider.manager.aheadMilliseconds = 60_000;
      await client.patch(MACHINE_DEPLOYMENTS, demo, { spec: { replicas: 0 } });
      await eventually(async () => expect(await client.list(MACHINES, { labelSelector: selector })).toEqual([]));
      expect(await tenant.client.list(core.NODES)).toEqual([]);
    });

    test('is deleted, with its pods and claims on the host', async () => {
      const { client } = provider.host;
      await client.delete(CLUSTERS, { metadata: demo });
      await untilGone(client, CLUSTERS, demo);
      for (const kind of [core.PODS, core.CLAIMS] as const)
        expect(await client.list<KubeObject>(kind, { namespace: tenant.workloadNamespace })).toEqual([]);
    });
  });
});
