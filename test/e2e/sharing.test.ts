import { beforeAll, describe } from '@jest/globals';
import { addOns } from './sharing/add-ons.js';
import { isolation } from './sharing/isolation.js';
import { limits } from './sharing/limits.js';
import { useLinkLocalServer } from './sharing/link-local.js';
import { makeReachable, useNeighbours } from './sharing/neighbours.js';
import { offers } from './sharing/offers.js';
import { runningPods } from './sharing/running-pods.js';

// What two tenants and their host do to each other, where it takes traffic or a running container to see it.
// The groups run in order. Each has no `describe` for a topic, because jest overlaps tests only within one.

const neighbours = useNeighbours();
const linkLocal = useLinkLocalServer();

describe('the network', () => {
  isolation(neighbours, linkLocal);
});

describe('one tenant passes its limit while the other uses what the host offers', () => {
  beforeAll(() => makeReachable(neighbours().theirs));
  limits(neighbours, linkLocal);
  addOns(neighbours);
  offers(neighbours);
});

describe("a tenant's running pods", () => {
  beforeAll(() => makeReachable(neighbours().ours));
  runningPods(neighbours);
});
