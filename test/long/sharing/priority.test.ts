import { expect, test } from '@jest/globals';
import { sleep } from '../../../src/kube/clock.js';
import { DEPLOYMENTS, NODES, PODS } from '../../../src/kube/resources.js';
import { parseQuantity } from '../../../src/kube/quantity.js';
import { spaceIn } from '../../support/workloads/tenant-space.js';
import { container, IDLE, replicated } from '../../support/workloads/manifests.js';
import { conditionOf } from '../../support/workloads/space.js';
import { capn } from '../../support/capn.js';
import { eventually } from '../../support/eventually.js';
import { host, isReady } from '../../support/host.js';
import { kubectl } from '../../support/shell.js';
import { putToSleep } from '../../support/sleep.js';
import { useLab } from '../../support/suite.js';
import { createTenant, untilAvailable } from '../../support/tenant.js';

const newNamespace = useLab('priority');

/** The thousandths of a CPU that no pod has requested, on the node that has most. */
async function mostFreeCpu(): Promise<number> {
  const pods = await host.list(PODS, { fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed' });
  const free = (await host.list(NODES)).map(({ metadata, status }) =>
    pods
      .flatMap(({ spec }) => (spec?.nodeName === metadata.name ? spec.containers : []))
      .reduce(
        (left, { resources }) => left - parseQuantity(resources?.requests?.cpu ?? 0),
        parseQuantity(status?.allocatable?.cpu ?? 0),
      ),
  );
  return Math.round(Math.max(...free) * 1000);
}

test("on a host that one tenant's pods have filled, another tenant wakes and the syncer is replaced", async () => {
  const create = async () => createTenant({ namespace: await newNamespace(), name: 'demo' });
  const [greedy, sleeper] = await Promise.all([create(), create()]);
  await putToSleep(sleeper);
  const space = await spaceIn(greedy);

  async function fillHost(prefix: string): Promise<void> {
    for (let index = 0; ; index++) {
      await sleep(2000);
      const free = await mostFreeCpu();
      if (free <= 0) return;
      const name = `${prefix}-${index}`;
      const containers = [container(IDLE, { resources: { requests: { cpu: `${free}m` } } })];
      await space.create(DEPLOYMENTS, name, { spec: replicated(name, { containers }) });
      await space.untilPods(name, 1);
    }
  }

  await fillHost('first');
  await capn(['wake', sleeper.name, '-n', sleeper.namespace]);
  await untilAvailable(sleeper);
  // The pod that gave way is replaced in the tenant by one that waits, and says why.
  await eventually(async () => {
    const waiting = (await space.list(PODS)).filter((pod) => !isReady(pod));
    expect(waiting.map((pod) => conditionOf(pod, 'PodScheduled')?.reason)).toContain('Unschedulable');
  });

  await fillHost('second');
  const syncer = ['--namespace=capn-system', 'deployment/capn-syncer'];
  await kubectl(['rollout', 'restart', ...syncer]);
  await kubectl(['rollout', 'status', ...syncer, '--timeout=180s']);
});
