import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { scaleManager } from '../support/host.js';
import { dyingAfter, liveThrough, undisturbed } from '../support/interruption.js';
import { useLab } from '../support/suite.js';

const AT_ONCE = 3;
/** Each cluster loses its manager once in this many writes, and each at other writes, so that none is left out. */
const CLUSTERS = 18;
const HOUR = 3_600_000;

beforeAll(() => scaleManager(0));
afterAll(() => scaleManager(1));
const newNamespace = useLab('each-write');

test(
  'whichever write the manager dies after, the next one builds and removes the same cluster',
  async () => {
    const expected = await liveThrough(await newNamespace(), undisturbed);
    expect(expected.writes.length).toBeGreaterThan(CLUSTERS);
    let next = 1;
    const work = async () => {
      while (next <= CLUSTERS) {
        const first = next++;
        const regime = dyingAfter((write) => write % CLUSTERS === first % CLUSTERS);
        const { inventory } = await liveThrough(await newNamespace(), regime).catch((cause: unknown) => {
          throw new Error(`after a death at write ${first}, and after each ${CLUSTERS} more`, { cause });
        });
        expect({ first, inventory }).toEqual({ first, inventory: expected.inventory });
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  },
  HOUR,
);
