import { EVENTS } from '../../../kube/resources.js';
import type { UncachedKind } from '../definition.js';
import { eventLoop } from './loop.js';

export const events: UncachedKind = {
  type: 'uncached',
  resource: EVENTS,
  scope: 'Namespaced',
  verbs: ['list', 'watch'],
  loops: (tenant) => [eventLoop(tenant)],
};
