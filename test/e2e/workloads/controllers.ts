import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { CLAIMS, DEPLOYMENTS, NODES, PODS, SERVICES, STATEFUL_SETS } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { isReady } from '../../support/host.js';
import { DAEMON_SETS, JOBS } from '../../support/workloads/kinds.js';
import {
  claimSpec,
  container,
  DATA_KEEPER,
  PORT,
  podSpec,
  replicated,
  serve,
  serviceSpec,
} from '../../support/workloads/manifests.js';
import { environmentOf, fileOf, labTest, listenForPods, WAIT_SECONDS } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import type { Target } from '../../support/workloads/target.js';

function createJob(space: Space, name: string, script: string) {
  const spec = podSpec({ restartPolicy: 'Never', containers: [container(script)] });
  return space.create(JOBS, name, {
    spec: { backoffLimit: 0, template: { metadata: { labels: { app: name } }, spec } },
  });
}

const withCondition = (type: string) => ({
  status: { conditions: expect.arrayContaining([expect.objectContaining({ type, status: 'True' })]) },
});

export function controllers(target: () => Target): void {
  test.concurrent('a Deployment scales up, rolls out a change and scales down', async () => {
    const space = await target().namespace();
    const deploy = async (replicas: number, value: string) => {
      const containers = [container(serve(), { env: [{ name: 'VERSION', value }] })];
      const spec = { replicas, ...replicated('web', { containers }) };
      const { metadata } = await space.apply(DEPLOYMENTS, 'web', { spec });
      await space.until(DEPLOYMENTS, 'web', {
        status: {
          observedGeneration: metadata.generation,
          replicas,
          updatedReplicas: replicas,
          availableReplicas: replicas,
        },
      });
      const pods = await space.untilPods('web', replicas);
      return Promise.all(pods.map(async (pod) => (await environmentOf(pod)).VERSION));
    };
    expect(await deploy(1, 'one')).toEqual(['one']);
    expect(await deploy(2, 'one')).toEqual(['one', 'one']);
    expect(await deploy(2, 'two')).toEqual(['two', 'two']);
    expect(await deploy(1, 'two')).toEqual(['two']);
  });

  test.concurrent('a StatefulSet pod has its own hostname, DNS name and claim, also after it is replaced', async () => {
    const space = await target().namespace();
    await space.create(SERVICES, 'peers', { spec: serviceSpec('db', { clusterIP: 'None' }) });
    await space.create(STATEFUL_SETS, 'db', {
      spec: {
        ...replicated('db', { containers: [DATA_KEEPER] }),
        replicas: 2,
        serviceName: 'peers',
        podManagementPolicy: 'Parallel',
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec() }],
      },
    });
    const fetchPeer = (name: string) => `wget -qO- http://${name}.${space.dnsName('peers')}:${PORT}/`;
    for (const pod of await space.untilPods('db', 2)) {
      expect(await fileOf(pod, '/')).toBe(pod.metadata.name);
      expect(await fileOf(pod, '/data/first')).toBe(pod.metadata.uid);
    }
    await space.untilPrints('db-0', fetchPeer('db-1'), /^db-1$/m);

    const old = await space.read(PODS, 'db-0');
    const claim = await space.read(CLAIMS, 'data-db-0');
    await space.remove(PODS, old);
    const successor = await space.untilReady('db-0');
    expect((await environmentOf(successor)).POD_UID).toBe(successor.metadata.uid);
    expect(await fileOf(successor, '/data/first')).toBe(old.metadata.uid);
    expect((await space.read(CLAIMS, 'data-db-0')).metadata.uid).toBe(claim.metadata.uid);
    await space.untilPrints('db-1', fetchPeer('db-0'), /^db-0$/m);
  });

  test.concurrent('a DaemonSet runs once on each Node', async () => {
    const space = await target().namespace();
    const daemons = await space.create(DAEMON_SETS, 'agent', { spec: replicated('agent') });
    await eventually(async () => {
      const nodes = (await target().client.list(NODES)).map((node) => node.metadata.name);
      const pods = await space.list(PODS);
      expect(nodes).not.toEqual([]);
      expect(pods.map((pod) => pod.spec?.nodeName ?? '').sort()).toEqual(nodes.sort());
      expect(pods.filter((pod) => !isReady(pod))).toEqual([]);
    }, WAIT_SECONDS);
    await target().client.delete(DAEMON_SETS, daemons);
    await space.untilPods('agent', 0);
  });

  labTest('a Job completes, and its finished pod never runs again', async () => {
    const space = await target().namespace();
    const runs: unknown[] = [];
    const server = createServer((request, response) => {
      runs.push(request.url);
      response.end();
    });
    const { address, port } = await listenForPods(server);
    const complete = async (name: string) => {
      await createJob(space, name, `timeout 60 wget -qO- http://${address}:${port}/${name}`);
      await space.until(JOBS, name, withCondition('Complete'));
    };
    try {
      await complete('first');
      const [pod] = await space.list(PODS, 'app=first');
      const name = pod?.metadata.name ?? '';
      expect(pod?.status?.phase).toBe('Succeeded');
      await space.patch(PODS, name, { metadata: { labels: { touched: 'yes' } } });
      // A second run would have had as long to start as this one has to finish.
      await complete('second');
      expect(runs).toEqual(['/first', '/second']);
      expect((await space.read(PODS, name)).status?.containerStatuses).toEqual(pod?.status?.containerStatuses);
    } finally {
      server.close();
    }
  });

  test.concurrent('a Job fails with the exit code and last message of its pod', async () => {
    const space = await target().namespace();
    await createJob(space, 'broken', 'printf "no luck" > /dev/termination-log; exit 42');
    await space.until(JOBS, 'broken', withCondition('Failed'));
    expect(await space.list(PODS)).toMatchObject([
      {
        status: {
          phase: 'Failed',
          containerStatuses: [{ state: { terminated: { exitCode: 42, message: 'no luck' } } }],
        },
      },
    ]);
  });
}
