import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { scaleManager } from '../support/host.js';
import { dyingAfter, liveThrough, undisturbed } from '../support/interruption.js';
import { useLab } from '../support/suite.js';

const AT_ONCE = 3;
const HOURS = 3_600_000;

beforeAll(() => scaleManager(0));
afterAll(() => scaleManager(1));
const newNamespace = useLab('each-write');

test(
  'whichever write the manager dies after, the next one builds and removes the same cluster',
  async () => {
    const expected = await liveThrough(await newNamespace(), undisturbed);
    let next = 1;
    const work = async () => {
      while (next <= expected.writes.length) {
        const fatal = next++;
        const regime = dyingAfter((write) => write === fatal);
        const { inventory } = await liveThrough(await newNamespace(), regime).catch((cause: unknown) => {
          throw new Error(`after a death at write ${fatal}`, { cause });
        });
        expect({ fatal, inventory }).toEqual({ fatal, inventory: expected.inventory });
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  },
  2 * HOURS,
);
