import { afterAll, beforeAll, test } from '@jest/globals';
import { CONFIG_MAPS } from '../../../src/kube/resources.js';
import { host, read } from '../../support/host.js';
import { untilAutoscaled } from '../../support/monitoring.js';
import { behavesLikeACluster } from './behaviours.js';
import { createTarget, type Target } from '../../support/workloads/target.js';

let target: Target;

beforeAll(async () => {
  const { data } = await read(CONFIG_MAPS, { namespace: 'kube-system', name: 'coredns' });
  const domain = data?.Corefile?.split(' ')[0] ?? '';
  target = createTarget({ name: 'plain', client: host, kubeconfig: process.env.KUBECONFIG ?? '', domain });
});

afterAll(() => target.cleanUp().finally(() => host.close()));

behavesLikeACluster(() => target);

// A tenant runs this with a metrics-server of its own, in metrics-server.test.ts.
test.concurrent('an autoscaler follows metrics-server', async () => untilAutoscaled(await target.namespace()));
