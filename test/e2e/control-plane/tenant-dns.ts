import { expect, test } from '@jest/globals';
import { CONFIG_MAPS, DEPLOYMENTS, PODS } from '../../../src/kube/resources.js';
import { read } from '../../support/host.js';
import type { Tenant } from '../../support/tenant.js';
import { spaceIn } from '../../support/workloads/tenant-space.js';

const COREDNS = { namespace: 'kube-system', name: 'coredns' };

export function tenantDns(tenant: () => Tenant): void {
  test('a rewrite in the Corefile works, and a resolver that leads back to CoreDNS does not end it', async () => {
    const { client, kubectl } = tenant();
    const Corefile = (await read(CONFIG_MAPS, COREDNS, client)).data?.Corefile ?? '';
    const rewrite = 'rewrite name api.example.test kubernetes.default.svc.cluster.local';
    await client.patch(CONFIG_MAPS, COREDNS, { data: { Corefile: Corefile.replace('.:53 {', `.:53 {\n ${rewrite}`) } });
    const resolveWith = (spec: object) => client.patch(DEPLOYMENTS, COREDNS, { spec: { template: { spec } } });
    await resolveWith({ dnsPolicy: 'None', dnsConfig: { nameservers: ['127.0.0.1'] } });
    const space = await spaceIn(tenant());
    await space.runPod('client');
    await kubectl(['rollout', 'status', '-n', COREDNS.namespace, 'deployment/coredns', '--timeout=180s']);
    const lookUpApi = () => space.untilPrints('client', 'nslookup -type=a api.example.test', /Name:.*\nAddress: \d/);
    await lookUpApi();

    const flood = 'for n in $(seq 40); do nslookup -type=a $n.loop.test & done 2>&1; wait';
    expect(await space.kubectl(['exec', 'client', '--', 'sh', '-c', flood])).toMatch(/REFUSED|SERVFAIL/);
    await lookUpApi();
    const pods = await client.list(PODS, { namespace: COREDNS.namespace, labelSelector: 'k8s-app=kube-dns' });
    expect(new Set(pods.map(({ status }) => status?.containerStatuses?.[0]?.restartCount))).toEqual(new Set([0]));

    await client.patch(CONFIG_MAPS, COREDNS, { data: { Corefile } });
    await resolveWith({ dnsPolicy: 'Default', dnsConfig: null });
    await space.target.cleanUp();
    await kubectl(['rollout', 'status', '-n', COREDNS.namespace, 'deployment/coredns', '--timeout=180s']);
  });
}
