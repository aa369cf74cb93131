import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS, MACHINE_DEPLOYMENTS } from '../../../src/api/cluster-api.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { encodeSecretData, secretText } from '../../../src/kube/objects.js';
import {
  CLAIMS,
  CONFIG_MAPS,
  NETWORK_POLICIES,
  PODS,
  SECRETS,
  SERVICES,
  STORAGE_CLASSES,
} from '../../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../../src/pki/certificate.js';
import { readKubeconfigClient } from '../../../src/pki/kubeconfig.js';
import { hostName } from '../../../src/syncer/naming.js';
import { capn, doctor, checkLike, untilDoctorFinds, untilDoctorPasses } from '../../support/capn.js';
import { eventually } from '../../support/eventually.js';
import { host, read, uniqueName } from '../../support/host.js';
import { kubectl } from '../../support/shell.js';
import { patchCluster, workloadNamespace } from '../../support/syncer.js';
import {
  applyCluster,
  asList,
  patchControlPlane,
  saveFile,
  secretOf,
  specOf,
  type Tenant,
  untilCondition,
  untilSettled,
} from '../../support/tenant.js';
import { spaceIn } from '../../support/workloads/tenant-space.js';
import { claimSpec, container, keepingData } from '../../support/workloads/manifests.js';

// Faults that need the provider stopped are in installation.last.test.ts.

let tenant: Tenant;
let namespace: string;

/** The manager would mend the damage before the doctor could see it. */
async function whilePaused(work: () => Promise<void>): Promise<void> {
  await host.patch(CLUSTERS, tenant, { spec: { paused: true } });
  try {
    await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Paused');
    await work();
  } finally {
    await host.patch(CLUSTERS, tenant, { spec: { paused: false } });
  }
}

async function rewrite(purpose: 'kubeconfig' | 'kubeconfig-external', change: (text: string) => string): Promise<void> {
  const secret = await secretOf(tenant, purpose);
  await host.patch(SECRETS, secret.metadata, {
    data: encodeSecretData({ value: change(secretText(secret, 'value')) }),
  });
}

/** For a default tenant named `demo`, which it leaves broken. */
export function doctorChecks(shared: () => Tenant, newNamespace: () => Promise<string>): void {
  beforeAll(async () => {
    tenant = shared();
    namespace = tenant.namespace;
    await untilDoctorPasses(tenant);
  });

  test('a sound host passes every check', async () => {
    expect((await untilDoctorPasses()).map(({ name }) => name)).toEqual([
      'Host',
      'Versions',
      'Cluster API',
      'Manager',
      'Syncer',
      'Storage',
      "The host's DNS",
      'Service range',
      "The provider's rights",
      'Your rights',
    ]);
    expect(await capn(['doctor'])).toMatch(/^ok +Host: Kubernetes v1\.34\.3 /);
  });

  test('a user with few rights is told which are lacking, and what was not checked', async () => {
    const config = JSON.parse(await kubectl(['config', 'view', '--minify', '--flatten', '-o=json']));
    config.users[0].user = { token: (await kubectl(['create', 'token', 'default', '-n', namespace])).trim() };
    const checks = await doctor(undefined, { env: { KUBECONFIG: saveFile(JSON.stringify(config)) } });
    expect(checks).toContainEqual(
      checkLike('Your rights', /may not create clusters \(for capn create\)/, /administrator/, 'warning'),
    );
    expect(checks).toContainEqual(checkLike('Storage', /^not checked: .*forbidden/, /user who may/, 'warning'));
    config.users[0].user = { token: 'stale' };
    expect(await doctor(undefined, { env: { KUBECONFIG: saveFile(JSON.stringify(config)) } })).toEqual([
      checkLike('Host', /Unauthorized/, /Log in/),
    ]);
  });

  test('a kubeconfig with the bare Service name', async () => {
    await whilePaused(async () => {
      await rewrite('kubeconfig', (text) => text.replace(`demo-apiserver.${namespace}.svc`, 'demo-apiserver'));
      const checks = await doctor(tenant);
      expect(checks).toContainEqual(
        checkLike("Cluster API's kubeconfig", /bare Service name, which does not resolve/, /not paused/),
      );
      expect(checks).toContainEqual(checkLike('Cluster', /is paused/, /"paused":false/, 'warning'));
    });
    await untilDoctorPasses(tenant);
  });

  test('a client certificate from another CA', async () => {
    const validity = { now: new Date(), lifetimeSeconds: 3600 };
    const foreign = issueCertificate(
      createAuthority('other', validity),
      { commonName: 'x', usages: ['client'] },
      validity,
    );
    await whilePaused(async () => {
      await rewrite('kubeconfig', (text) => {
        const { cert = '', key = '' } = readKubeconfigClient(text) ?? {};
        return text.replace(btoa(cert), btoa(foreign.cert)).replace(btoa(key), btoa(foreign.key));
      });
      const checks = await doctor(tenant);
      expect(checks).toContainEqual(
        checkLike("Cluster API's kubeconfig", /not signed by the tenant's CA/, /writes it again/),
      );
      expect(checks).toContainEqual(checkLike('API', /rejects Cluster API's client certificate/, /writes it again/));
    });
    await untilDoctorPasses(tenant);
  });

  test('a NetworkPolicy that shuts core out', async () => {
    const policy = await host.create(NETWORK_POLICIES, {
      metadata: { namespace, name: 'closed' },
      spec: { podSelector: {} },
    });
    await untilDoctorFinds(
      tenant,
      "Cluster API's network path",
      /closed blocks connections from namespace capi-system/,
      /port 6443/,
      'warning',
    );
    await host.delete(NETWORK_POLICIES, policy);
  });

  test('an add-on that does not arrive', async () => {
    await host.patch(CLUSTERS, tenant, { metadata: { labels: { addons: 'yes' } } });
    const spec = {
      clusterSelector: { matchLabels: { addons: 'yes' } },
      resources: [{ kind: 'Secret', name: 'source' }],
    };
    const set = {
      apiVersion: 'addons.cluster.x-k8s.io/v1beta2',
      kind: 'ClusterResourceSet',
      metadata: { namespace, name: 'set' },
      spec,
    };
    await kubectl(['create', '-f', '-'], { input: asList([set]) });
    await untilDoctorFinds(tenant, 'ClusterResourceSet set', /Secret source does not exist/, /Create it/);
    await host.create(SECRETS, { metadata: { namespace, name: 'source' } });
    await untilDoctorFinds(tenant, 'ClusterResourceSet set', /has the type Opaque/, /resource-set/);
    await kubectl(['delete', '-f', '-'], { input: asList([set]) });
  });

  test('a load balancer that gives no address, and an address that the certificate lacks', async () => {
    await patchControlPlane(tenant, {
      exposure: { type: 'LoadBalancer', service: { loadBalancerClass: 'example.test/none' } },
    });
    await untilDoctorFinds(tenant, 'Exposure', /Service demo-apiserver/, /has a controller/, 'warning');
    const publish = (ip: string) =>
      host.patch(
        SERVICES,
        { namespace, name: 'demo-apiserver' },
        { status: { loadBalancer: { ingress: [{ ip }] } } },
        { subresource: 'status' },
      );
    await publish('10.98.251.1');
    await untilSettled(tenant);
    await whilePaused(async () => {
      await publish('10.98.251.2');
      await rewrite('kubeconfig-external', (text) => text.replace('10.98.251.1', '10.98.251.2'));
      await untilDoctorFinds(tenant, 'Exposure', /10\.98\.251\.2 is not in the cert's list/, /certSANs/);
    });
    await untilDoctorPasses(tenant);
  });

  test("Pending pods and claims show the host's object and reason", async () => {
    const space = await spaceIn(tenant);
    const className = uniqueName('unserved');
    const unserved = await host.create(STORAGE_CLASSES, {
      metadata: { name: className },
      provisioner: 'example.test/none',
    });
    await space.create(CLAIMS, 'classless', { spec: claimSpec({ storageClassName: 'own' }) });
    await space.create(CLAIMS, 'unserved', { spec: claimSpec({ storageClassName: className }) });
    await space.createPod('claiming', keepingData('unserved'));
    await space.createPod('huge', { containers: [container('true', { resources: { requests: { cpu: '1000' } } })] });
    await space.createPod('imageless', { containers: [container('true', { image: 'busybox:absent' })] });
    await space.createPod('refused', { volumes: [{ name: 'share', nfs: { server: 'files.test', path: '/' } }] });
    const workloads = await workloadNamespace(tenant);
    const onHost = (kind: string, name: string, rest: string) =>
      new RegExp(`the host's ${kind} ${workloads}/${hostName(space.at(name))} ${rest}`);
    const [pod, claim] = [`Pod ${space.name}`, `PersistentVolumeClaim ${space.name}`];
    try {
      await eventually(async () =>
        expect(await doctor(tenant)).toEqual(
          expect.arrayContaining([
            checkLike(`${claim}/classless`, /The host has no StorageClass own/, /host's classes/),
            checkLike(
              `${claim}/unserved`,
              onHost('PersistentVolumeClaim', 'unserved', 'waits for the provisioner example.test/none'),
              /Fix the provisioner/,
              'waiting',
            ),
            checkLike(
              `${pod}/claiming`,
              onHost('Pod', 'claiming', 'cannot be scheduled: .*unbound immediate PersistentVolumeClaims'),
              /fix its claims/,
            ),
            checkLike(`${pod}/huge`, onHost('Pod', 'huge', 'cannot be scheduled: .*Insufficient cpu'), /Add room/),
            checkLike(
              `${pod}/imageless`,
              onHost('Pod', 'imageless', 'does not start: .*busybox:absent'),
              /image's name/,
            ),
            checkLike(`${pod}/refused`, /not on the host: .*nfs is refused/, /Change what/),
          ]),
        ),
      );
    } finally {
      await host.delete(STORAGE_CLASSES, unserved);
    }
    await space.kubectl(['delete', 'pods,pvc', '--all', '--wait=false']);
  });

  test('a Corefile that CoreDNS refuses', async () => {
    const name = { namespace: 'kube-system', name: 'coredns' };
    const { data } = await read(CONFIG_MAPS, name, tenant.client);
    await tenant.client.patch(CONFIG_MAPS, name, { data: { Corefile: '. {\n nonsense\n}\n' } });
    await tenant.kubectl(['delete', 'pods', '-n', name.namespace, '--all', '--wait=false']);
    await untilDoctorFinds(
      tenant,
      "The tenant's DNS",
      /coredns in Pod \S+ exited with code 1/,
      /ConfigMap kube-system\/coredns/,
    );
    await tenant.client.patch(CONFIG_MAPS, name, { data });
  });

  test('workers that a quota refuses', async () => {
    await kubectl(['create', 'quota', 'tight', '-n', namespace, '--hard=count/machines.cluster.x-k8s.io=0']);
    await host.patch(MACHINE_DEPLOYMENTS, tenant, { spec: { replicas: 1 } });
    await eventually(async () => {
      const checks = (await doctor(tenant)).map((check) => ({ ...check, name: check.name.split(' ')[0] }));
      expect(checks).toContainEqual(checkLike('MachineSet', /it has 0 of 1 Machines/, /quotas/));
    }, 120);
    await host.patch(MACHINE_DEPLOYMENTS, tenant, { spec: { replicas: 0 } });
  });

  test('no Nodes, and CoreDNS Pending', async () => {
    await patchCluster(tenant, { nodes: { mode: 'All', selector: { matchLabels: { pool: 'none' } } } });
    await untilDoctorFinds(tenant, 'Nodes', /spec\.nodes\.selector matches no host node/, /Correct the selector/);
    await eventually(async () => {
      for (const pod of await tenant.client.list(PODS, {
        namespace: 'kube-system',
        fieldSelector: 'status.phase=Running',
      }))
        await tenant.client.delete(PODS, pod);
      expect(await doctor(tenant)).toContainEqual(
        expect.objectContaining({
          name: expect.stringMatching(/^Pod kube-system\/coredns-/),
          detail: expect.stringMatching(/didn't match Pod's node affinity/),
        }),
      );
    });
  });

  test('a workload namespace that has not been offered', async () => {
    const [other, workloads] = [{ namespace, name: 'other' }, await newNamespace()];
    await applyCluster({
      ...other,
      // With no such class no pod starts, and none is needed here.
      variables: { CAPN_STORAGE_CLASS: 'absent' },
      edit: (objects) => Object.assign(specOf(objects, NESTED_CLUSTERS.kind), { workloadNamespace: workloads }),
    });
    await untilDoctorFinds(other, 'NestedCluster', /workloads-for/, /Label the namespace/);
  });
}
