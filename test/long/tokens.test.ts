import { expect, test } from '@jest/globals';
import { sleep } from '../../src/kube/clock.js';
import { PODS } from '../../src/kube/resources.js';
import { spaceIn } from '../support/workloads/tenant-space.js';
import { TOKEN_REVIEWS } from '../support/workloads/kinds.js';
import { container, serve } from '../support/workloads/manifests.js';
import { fileOf } from '../support/workloads/network.js';
import { eventually } from '../support/eventually.js';
import { useLab } from '../support/suite.js';
import { withoutSyncer } from '../support/syncer.js';
import { createReachableTenant } from '../support/tenant.js';

const newNamespace = useLab('tokens');
const MINUTES = 25;

test(
  'a ten-minute token is refreshed in time, in real time and across a restart of the syncer',
  async () => {
    const tenant = await createReachableTenant({ namespace: await newNamespace(), name: 'demo' });
    const space = await spaceIn(tenant);
    const sources = [{ serviceAccountToken: { audience: 'vault', expirationSeconds: 600, path: 'token' } }];
    const pod = await space.runPod('holder', {
      containers: [container(serve(), { volumeMounts: [{ name: 'vault', mountPath: '/vault' }] })],
      volumes: [{ name: 'vault', projected: { sources } }],
    });
    const isAccepted = async (token?: string) =>
      (
        await tenant.client.create(TOKEN_REVIEWS, {
          metadata: { name: 'review' },
          spec: { token, audiences: ['vault'] },
        })
      ).status?.authenticated ?? false;

    const seen = new Set<string>();
    for (let round = 0; round < MINUTES * 4; round++) {
      if (round === MINUTES * 2) await withoutSyncer(() => sleep(1000));
      const token = (await fileOf(pod, '/vault/token')) ?? '';
      const { iat, exp } = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) as {
        iat: number;
        exp: number;
      };
      expect([exp - iat, exp > Date.now() / 1000, await isAccepted(token)]).toEqual([600, true, true]);
      seen.add(token);
      await sleep(15_000);
    }
    expect(seen.size).toBe(4);
    await space.remove(PODS, pod);
    await eventually(async () => expect(await isAccepted([...seen].at(-1))).toBe(false));
  },
  (MINUTES + 10) * 60_000,
);
