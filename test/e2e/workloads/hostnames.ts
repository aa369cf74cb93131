import { expect, test } from '@jest/globals';
import type { PodSpec } from '../../../src/kube/resources.js';
import { container, IDLE } from '../../support/workloads/manifests.js';
import { shared, type Target } from '../../support/workloads/target.js';

export function hostnames(target: () => Target): void {
  // Short, because a hostname has at most 64 characters.
  const namespace = shared(() => target().namespace(`n${process.pid}`));

  async function namesIn(name: string, spec: Partial<PodSpec>) {
    const space = await namespace();
    const pod = await space.runPod(name, { containers: [container(IDLE)], ...spec });
    const script = 'hostname; hostname -f; cat /etc/hosts';
    const [short, full, ...hosts] = (await space.kubectl(['exec', name, '-c', 'main', '--', 'sh', '-c', script])).split(
      '\n',
    );
    const own = hosts
      .filter((line) => line.startsWith(`${pod.status?.podIP}\t`))
      .map((line) => line.split('\t').slice(1));
    return { space, pod, hosts, names: { short, full, own } };
  }

  test.concurrent('a pod with a subdomain knows its full name in every container, and keeps its aliases and QoS', async () => {
    const resources = { limits: { cpu: '500m', memory: '16Mi' } };
    const { space, pod, hosts, names } = await namesIn('member', {
      hostname: 'one',
      subdomain: 'peers',
      hostAliases: [{ ip: '203.0.113.7', hostnames: ['old', 'older'] }],
      securityContext: { runAsUser: 1234 },
      initContainers: [container('hostname -f', { name: 'first', resources })],
      containers: [container(IDLE, { resources })],
    });
    const full = `one.${space.dnsName('peers')}`;
    expect(names).toEqual({ short: 'one', full, own: [[full, 'one']] });
    expect(hosts).toEqual(expect.arrayContaining(['# Kubernetes-managed hosts file.', '203.0.113.7\told\tolder']));
    expect((await space.kubectl(['logs', 'member', '-c', 'first'])).trim()).toBe(full);
    expect(pod.status).toMatchObject({ qosClass: 'Guaranteed', initContainerStatuses: [{ name: 'first' }] });
    expect(await space.kubectl(['events', '--for=pod/member'])).not.toContain('capn');
  });

  test.concurrent('setHostnameAsFQDN makes the full name the hostname', async () => {
    const { space, names } = await namesIn('long', { subdomain: 'peers', setHostnameAsFQDN: true });
    const full = `long.${space.dnsName('peers')}`;
    expect(names).toEqual({ short: full, full, own: [[full, 'long']] });
  });

  test.concurrent("a dot in a pod's name stays in its hostname", async () => {
    const { names } = await namesIn('web.v1', {});
    expect(names).toEqual({ short: 'web.v1', full: 'web.v1', own: [['web.v1']] });
  });
}
