import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../../src/api/cluster-api.js';
import { apiServerName } from '../../../../src/api/names.js';
import { encodeSecretData, secretText } from '../../../../src/kube/objects.js';
import { CONFIG_MAPS, DEPLOYMENTS, NAMESPACES, PODS, SECRETS } from '../../../../src/kube/resources.js';
import { container, replicated } from '../../../support/workloads/manifests.js';
import { eventually } from '../../../support/eventually.js';
import { host, read } from '../../../support/host.js';
import type { Provider } from '../../../support/in-process/provider.js';
import { blocksOf } from '../../../support/manual.js';
import { kubectl } from '../../../support/shell.js';
import { workloadNamespace } from '../../../support/syncer.js';
import { asList, secretOf, type Tenant } from '../../../support/tenant.js';

const SETTINGS = { namespace: 'add-on', name: 'settings' };
const TOKEN = { namespace: 'default', name: 'token' };

const settingsSource = (colour: string) => ({
  '1-namespace': JSON.stringify({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: SETTINGS.namespace, labels: { colour } },
  }),
  '2-settings': JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: SETTINGS, data: { colour } }),
});

/** A Cluster with these labels gets what `offerAddOns` offers. */
export const WANTS_ADD_ONS = { 'add-ons': 'wanted' };

export async function offerAddOns(namespace: string): Promise<void> {
  const token = { apiVersion: 'v1', kind: 'Secret', metadata: TOKEN, stringData: { token: 'delivered' } };
  await host.create(SECRETS, {
    metadata: { namespace, name: 'token' },
    type: 'addons.cluster.x-k8s.io/resource-set',
    data: encodeSecretData({ token: JSON.stringify(token) }),
  });
  await host.create(CONFIG_MAPS, { metadata: { namespace, name: 'settings' }, data: settingsSource('red') });
  const set = {
    apiVersion: 'addons.cluster.x-k8s.io/v1beta2',
    kind: 'ClusterResourceSet',
    metadata: { namespace, name: 'add-ons' },
    spec: {
      strategy: 'Reconcile',
      clusterSelector: { matchLabels: WANTS_ADD_ONS },
      resources: [
        { kind: 'Secret', name: 'token' },
        { kind: 'ConfigMap', name: 'settings' },
      ],
    },
  };
  await kubectl(['apply', '-f', '-'], { input: asList([set]) });
}

/** Neither tenant has workers. The second has the bare name of its Service as its endpoint. */
export function addOns(provider: Provider, tenants: () => [Tenant, Tenant]): void {
  describe('add-ons', () => {
    test('both add-ons reach both tenants, though one has a bare Service name as its endpoint', async () => {
      for (const { client } of tenants()) {
        await eventually(async () => {
          expect(secretText(await read(SECRETS, TOKEN, client), 'token')).toBe('delivered');
          expect((await read(CONFIG_MAPS, SETTINGS, client)).data).toEqual({ colour: 'red' });
        }, 120);
      }
      const [, bare] = tenants();
      expect((await read(CLUSTERS, bare)).spec?.controlPlaneEndpoint).toEqual({
        host: apiServerName(bare.name),
        port: 6443,
      });
    });

    test('core verifies TLS, by a name that includes the namespace', async () => {
      for (const tenant of tenants()) {
        const kubeconfig = secretText(await secretOf(tenant, 'kubeconfig'), 'value');
        expect(kubeconfig).toContain('certificate-authority-data');
        expect(kubeconfig).not.toContain('insecure-skip-tls-verify');
        const server = await tenant.kubectl([
          'config',
          'view',
          '--minify',
          '-o=jsonpath={.clusters[0].cluster.server}',
        ]);
        expect(server).toBe(`https://${apiServerName(tenant.name)}.${tenant.namespace}.svc:6443`);
      }
      const log = await readFile(join(provider.host.server.folder, 'cluster-api.log'), 'utf8');
      const ours = log.split('\n').filter((line) => line.includes(tenants()[0].namespace));
      expect(ours).not.toEqual([]);
      expect(ours.filter((line) => line.includes('x509'))).toEqual([]);
    });

    // Core's Reconcile strategy patches away all that the source lacks. No provider has a say in that.
    test('an edit of the source arrives over labels put on in the tenant, which core then drops', async () => {
      const [{ namespace }] = tenants();
      const patch = { metadata: { labels: { team: 'ours' } } };
      for (const { client } of tenants()) {
        await client.patch(NAMESPACES, { name: SETTINGS.namespace }, patch);
        await client.patch(CONFIG_MAPS, SETTINGS, patch);
      }
      await host.patch(CONFIG_MAPS, { namespace, name: 'settings' }, { data: settingsSource('blue') });
      for (const { client } of tenants()) {
        await eventually(async () => {
          const settings = await read(CONFIG_MAPS, SETTINGS, client);
          expect(settings.data).toEqual({ colour: 'blue' });
          expect(settings.metadata.labels).toBeUndefined();
          const { metadata } = await read(NAMESPACES, { name: SETTINGS.namespace }, client);
          expect(metadata.labels).toEqual({ colour: 'blue', 'kubernetes.io/metadata.name': SETTINGS.namespace });
        });
      }
    });

    test("the manual's example arrives, and a node agent beside it is refused with its reason and harms nothing", async () => {
      const [tenant] = tenants();
      const { namespace } = tenant;
      const pod = { hostNetwork: true, containers: [container('true', { securityContext: { privileged: true } })] };
      const metadata = { namespace: 'kube-system', name: 'kube-proxy' };
      const agent = { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata, spec: replicated('kube-proxy', pod) };
      await kubectl(['apply', '-n', namespace, '-f', '-'], {
        input: blocksOf('docs/how-to/add-ons.md', 'yaml').join('---\n'),
      });
      await host.patch(CONFIG_MAPS, { namespace, name: 'team-defaults' }, { data: { agent: JSON.stringify(agent) } });
      await host.patch(CLUSTERS, tenant, { metadata: { labels: { defaults: 'team' } } });

      await eventually(async () => {
        await read(NAMESPACES, { name: 'team' }, tenant.client);
        const agents = await tenant.client.list(PODS, { ...metadata, labelSelector: 'app=kube-proxy' });
        expect(agents.map(({ status }) => status?.phase)).toEqual(['Pending']);
        expect(JSON.stringify(agents[0]?.status)).toMatch(
          /NotAllowed.*hostNetwork is refused|hostNetwork is refused.*NotAllowed/,
        );
      }, 120);
      await eventually(async () => {
        const { status } = await read(DEPLOYMENTS, { namespace: 'kube-system', name: 'coredns' }, tenant.client);
        expect(status).toMatchObject({ replicas: 1, availableReplicas: 1 });
      });
      const onHost = await host.list(PODS, { namespace: await workloadNamespace(tenant) });
      expect(onHost.map((one) => one.metadata.name)).toEqual([expect.stringMatching(/^coredns-/)]);
    });
  });
}
