import { expect, test } from '@jest/globals';
import { sleep } from '../../kube/clock.js';
import { Takeover } from './takeover.js';

const cacheAt = (version: bigint) => ({
  version,
  hasReached(wanted: bigint) {
    return this.version >= wanted;
  },
});
const { signal } = new AbortController();

test('a successor starts only when it has been granted the tenant, and has seen what its predecessor had', async () => {
  const history: string[] = [];
  const pods = cacheAt(5n);
  const takeover = new Takeover(() => history.push('warm'));
  const started = takeover.awaitStart({ pods }, signal).then(() => history.push('starts'));
  await sleep(20);
  history.push('granted');
  takeover.grant({ pods: '7' });
  await sleep(20);
  history.push('caught up');
  pods.version = 7n;
  await started;
  expect(history).toEqual(['warm', 'granted', 'caught up', 'starts']);
});

test('a cache that the predecessor did not have is not trusted', async () => {
  const takeover = new Takeover(() => takeover.grant({ pods: '1' }));
  await expect(takeover.awaitStart({ pods: cacheAt(1n), routes: cacheAt(9n) }, signal)).rejects.toThrow('routes');
});
