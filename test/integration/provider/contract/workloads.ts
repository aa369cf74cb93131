import { describe, expect, test } from '@jest/globals';
import { CLAIMS, PODS, SERVICES } from '../../../../src/kube/resources.js';
import { eventually } from '../../../support/eventually.js';
import { read } from '../../../support/host.js';
import type { Provider } from '../../../support/in-process/provider.js';
import { untilOnHost } from '../../../support/syncer.js';
import type { Tenant } from '../../../support/tenant.js';

const namespace = 'default';

export function workloads(provider: Provider, tenant: () => Tenant): void {
  describe('workloads', () => {
    test("a Job's pod runs on the host, and its end completes the Job", async () => {
      await tenant().kubectl(['create', 'job', 'once', '--image=busybox:1']);
      const running = await eventually(async () => {
        const [pod] = await tenant().client.list(PODS, { namespace, fieldSelector: 'status.phase=Running' });
        return pod ?? Promise.reject(new Error('the Job has no running pod'));
      });
      await provider.host.kubelet.finish(await untilOnHost(tenant(), PODS, running), 0);
      expect(await tenant().kubectl(['wait', 'job/once', '--for=condition=Complete'])).toContain('condition met');
    });

    test("a Service has the host's address", async () => {
      await eventually(() => read(SERVICES, { namespace: 'kube-system', name: 'kube-dns' }, tenant().client));
      const wanted = {
        metadata: { namespace, name: 'web' },
        spec: { selector: { app: 'web' }, ports: [{ port: 80 }] },
      };
      const service = await tenant().client.create(SERVICES, wanted);
      const onHost = await untilOnHost(tenant(), SERVICES, service);
      expect(service.spec?.clusterIP).toBe(onHost.spec?.clusterIP);
    });

    test('a claim is bound', async () => {
      const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
      const { metadata } = await tenant().client.create(CLAIMS, { metadata: { namespace, name: 'data' }, spec });
      await eventually(async () => expect((await read(CLAIMS, metadata, tenant().client)).status?.phase).toBe('Bound'));
    });
  });
}
