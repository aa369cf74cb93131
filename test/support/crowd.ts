import { expect } from '@jest/globals';
import { SERVICES } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import { host } from './host.js';
import { kubectl } from './shell.js';
import { type ClusterName, podsOf } from './tenant.js';

const SERVICE_COUNT = 3000;
const AT_ONCE = 20;

/** Fills a namespace with Services. Only those with a ClusterIP cost the host much, and only they give service links. */
export async function crowd(namespace: string, withClusterIp: number): Promise<void> {
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < SERVICE_COUNT) {
      const index = next++;
      const spec = index < withClusterIp ? { ports: [{ port: 80 }] } : { clusterIP: 'None' };
      await host.create(SERVICES, { metadata: { namespace, name: `crowd-${index}` }, spec });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/** Runs a script beside each control-plane process, whose image has no shell, and returns each output. */
export async function runBesideEach(cluster: ClusterName, name: string, script: string): Promise<string[]> {
  const pods = await podsOf(cluster);
  expect(pods.length).toBeGreaterThanOrEqual(3);
  return Promise.all(
    pods.map(async ({ metadata }) => {
      const target = ['-n', cluster.namespace, metadata.name, `--container=${name}`];
      await kubectl([
        'debug',
        ...target,
        '--image=busybox:1',
        '--profile=restricted',
        '--',
        'sh',
        '-c',
        `${script}; echo END`,
      ]);
      return eventually(async () => {
        const output = await kubectl(['logs', ...target]);
        expect(output).toMatch(/END\n$/);
        return output;
      });
    }),
  );
}

export async function expectNoServiceLinks(cluster: ClusterName): Promise<void> {
  for (const environment of await runBesideEach(cluster, 'environment', 'env')) {
    expect(environment).toContain('KUBERNETES_SERVICE_HOST=');
    expect(environment).not.toContain('CROWD_');
  }
}
