import { X509Certificate } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../../../src/api/nested-control-plane.js';
import { NESTED_MACHINES } from '../../../../src/api/nested-machine.js';
import { ADMIN_PROFILE } from '../../../../src/controllers/identities.js';
import { encodeSecretData, secretText } from '../../../../src/kube/objects.js';
import { NODES, SECRETS } from '../../../../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../../../../src/pki/certificate.js';
import { buildKubeconfig, readKubeconfigClient } from '../../../../src/pki/kubeconfig.js';
import { expectWorking } from '../../../support/checks.js';
import { eventually } from '../../../support/eventually.js';
import { host, read } from '../../../support/host.js';
import { kubectl } from '../../../support/shell.js';
import { syncerErrors } from '../../../support/syncer.js';
import {
  connectTenant,
  listOf,
  type Manifest,
  saveFile,
  secretOf,
  specOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilMachines,
} from '../../../support/tenant.js';

const LABELS = { 'node-role.kubernetes.io/worker': '', 'example.test/pool': 'blue' };
const TAINT = { key: 'example.test/dedicated', value: 'batch', effect: 'NoSchedule' };

export function customiseWorkers(objects: Manifest[]): void {
  specOf(objects, 'NestedBootstrapConfigTemplate').template = { spec: { nodeLabels: LABELS, nodeTaints: [TAINT] } };
  specOf(objects, 'NestedMachineTemplate').template = { spec: { capacity: { cpu: 2, 'example.test/gpu': '1' } } };
}

export async function expectWorkers(tenant: Tenant, count: number): Promise<void> {
  const machines = await untilMachines(tenant, count);
  await eventually(async () => {
    const nodes = await tenant.client.list(NODES);
    expect(nodes.map(({ metadata }) => metadata.name)).toEqual(machines.map(({ status }) => status?.nodeRef?.name));
    const secrets = (await listOf(SECRETS, tenant)).filter(({ metadata }) => metadata.name.endsWith('-bootstrap'));
    expect(secrets.map(({ metadata }) => metadata.name)).toEqual(
      machines.map(({ spec }) => spec.bootstrap.dataSecretName),
    );
    expect(await listOf(NESTED_MACHINES, tenant)).toHaveLength(count);
  });
}

/** The tenant is `demo`, of version `1.34.3`, with three workers from `customiseWorkers`. It is left with one. */
export function workers(current: () => Tenant): void {
  describe('workers', () => {
    let tenant: Tenant;
    let namespace: string;
    beforeAll(() => {
      tenant = current();
      namespace = tenant.namespace;
    });

    test('a version typed without its v gives three Running Machines, each with a Node and one Secret', async () => {
      await expectWorkers(tenant, 3);
      await untilCondition(CLUSTERS, tenant, 'WorkerMachinesReady');
      expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.version).toBe('v1.34.3');
    });

    test("the templates' labels, taints and capacity reach each Node", async () => {
      const node = {
        metadata: { labels: LABELS },
        spec: { taints: [TAINT] },
        status: {
          allocatable: { cpu: '2', memory: '16Gi', 'example.test/gpu': '1' },
          nodeInfo: { kubeletVersion: 'v1.34.3' },
        },
      };
      await eventually(async () => expect(await tenant.client.list(NODES)).toMatchObject([node, node, node]));
    });

    test('a bootstrap Secret authenticates as its Node', async () => {
      for (const { spec, status } of await untilMachines(tenant, 3)) {
        const secret = await read(SECRETS, { namespace, name: spec.bootstrap.dataSecretName ?? '' });
        const answer = await kubectl([
          `--kubeconfig=${saveFile(secretText(secret, 'value'))}`,
          'auth',
          'whoami',
          '-o=json',
        ]);
        expect(JSON.parse(answer).status.userInfo).toMatchObject({
          username: `system:node:${status?.nodeRef?.name}`,
          groups: ['system:nodes', 'system:authenticated'],
        });
      }
    });

    test('Nodes follow the MachineDeployment up and down', async () => {
      for (const replicas of [4, 1]) {
        await kubectl(['scale', '-n', namespace, 'machinedeployment/demo', `--replicas=${replicas}`]);
        await expectWorkers(tenant, replicas);
      }
    });

    test('the syncer has logged no error', async () => expect(await syncerErrors(tenant)).toEqual([]));

    test('client certificates from another CA are reissued', async () => {
      const validity = { now: new Date(), lifetimeSeconds: 86_400 };
      // It has the same name as the real one, so only the signature tells them apart.
      const stranger = createAuthority('kubernetes', validity);
      const caCert = secretText(await secretOf(tenant, 'ca'), 'tls.crt');
      const value = buildKubeconfig({
        userName: 'demo-admin',
        caCert,
        client: issueCertificate(stranger, ADMIN_PROFILE, validity),
        contexts: [{ name: 'demo', server: `https://demo-apiserver.${namespace}.svc:6443` }],
      });
      await host.patch(SECRETS, { namespace, name: 'demo-kubeconfig' }, { data: encodeSecretData({ value }) });
      const profile = { commonName: 'system:kube-controller-manager', usages: ['client' as const] };
      const { cert, key } = issueCertificate(stranger, profile, validity);
      const data = encodeSecretData({ 'client.crt': cert, 'client.key': key });
      await host.patch(SECRETS, { namespace, name: 'demo-controller-manager-certs' }, { data });

      const isOurs = (pem = '') => new X509Certificate(pem).verify(new X509Certificate(caCert).publicKey);
      await eventually(async () => {
        expect(isOurs(readKubeconfigClient(secretText(await secretOf(tenant, 'kubeconfig'), 'value'))?.cert)).toBe(
          true,
        );
        expect(isOurs(secretText(await secretOf(tenant, 'controller-manager-certs'), 'client.crt'))).toBe(true);
        const events = await kubectl(['get', 'events', '-n', namespace, '--field-selector=reason=CertificateReissued']);
        expect(events).toContain('Secret demo-kubeconfig');
        expect(events).toContain('Secret demo-controller-manager-certs');
      });
      await expectWorking(await connectTenant(tenant));
      await untilAvailable(tenant);
    });
  });
}
