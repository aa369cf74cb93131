import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { DEPLOYMENTS } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import { lab } from './shell.js';
import { container, replicated } from './workloads/manifests.js';
import type { Space } from './workloads/space.js';

/** A file as its project publishes it. */
export async function stockFile(name: 'prometheus-kubernetes.yml' | 'rbac-setup.yml' | 'metrics-server.yaml') {
  return readFileSync(join((await lab(['monitoring'])).trim(), name), 'utf8');
}

/** Runs a Deployment that uses five times the CPU that it requests, until an autoscaler has doubled it. */
export async function untilAutoscaled(space: Space): Promise<void> {
  const busy = container(`trap 'exit 0' TERM; (while :; do :; done) & wait`, {
    resources: { requests: { cpu: '10m' }, limits: { cpu: '50m' } },
  });
  const deployment = await space.create(DEPLOYMENTS, 'busy', { spec: replicated('busy', { containers: [busy] }) });
  await eventually(() => space.kubectl(['autoscale', 'deployment/busy', '--max=2', '--cpu=50%']));
  await space.untilPods('busy', 2);
  expect(await space.kubectl(['get', 'hpa/busy', '-o', 'jsonpath={.status.lastScaleTime}'])).not.toBe('');
  await space.target.client.delete(DEPLOYMENTS, deployment);
}
