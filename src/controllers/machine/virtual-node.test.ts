import { expect, test } from '@jest/globals';
import type { Machine } from '../../api/cluster-api.js';
import { ZONE_LABEL } from '../../api/labels.js';
import { VIRTUAL_NODE_RUNTIME } from './virtual-node.js';

test("a failure domain narrows a Machine's placement, and the order of Machines changes nothing", () => {
  const nested = {
    metadata: { name: 'nested' },
    spec: { placement: { nodeSelector: { pool: 'a' } }, capacity: { cpu: 1, 'example.com/gpu': 1 } },
  };
  const machine = (name: string, failureDomain?: string) =>
    [{ metadata: { name }, spec: { failureDomain } } as Machine, nested] as const;
  expect(Object.entries(VIRTUAL_NODE_RUNTIME.syncedMachines([machine('b'), machine('a', 'x')]))).toEqual([
    ['a', { nodeSelector: { pool: 'a', [ZONE_LABEL]: 'x' }, hostResources: ['example.com/gpu'] }],
    ['b', { nodeSelector: { pool: 'a' }, hostResources: ['example.com/gpu'] }],
  ]);
});
