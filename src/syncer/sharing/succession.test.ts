import { expect, test } from '@jest/globals';
import { sleep } from '../../kube/clock.js';
import { Succession } from './succession.js';

const cacheAt = (version: bigint) => ({
  version,
  hasReached(wanted: bigint) {
    return this.version >= wanted;
  },
});
const { signal } = new AbortController();

test('a successor starts only when it has been let, and has seen what its predecessor had', async () => {
  const history: string[] = [];
  const pods = cacheAt(5n);
  const succession = new Succession(() => history.push('warm'));
  const turn = succession.awaitTurn({ pods }, signal).then(() => history.push('starts'));
  await sleep(20);
  history.push('granted');
  succession.grant({ pods: '7' });
  await sleep(20);
  history.push('caught up');
  pods.version = 7n;
  await turn;
  expect(history).toEqual(['warm', 'granted', 'caught up', 'starts']);
});

test('a cache that the predecessor did not have is not trusted', async () => {
  const succession = new Succession(() => succession.grant({ pods: '1' }));
  await expect(succession.awaitTurn({ pods: cacheAt(1n), routes: cacheAt(9n) }, signal)).rejects.toThrow('routes');
});
