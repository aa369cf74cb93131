import { conditionHolds } from './conditions.js';
import { isDeleting } from './objects.js';
import type { Pod } from './resources.js';

export const isPodReady = (pod: Pod): boolean => !isDeleting(pod) && conditionHolds(pod, 'Ready');

export const isFinished = ({ status }: Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';
