import { expect, test } from '@jest/globals';
import { hostPod, pod } from '../../syncer.fixture.js';
import { tenantResourcesOf, withoutResources } from './extended-resources.js';
import { resizePatch } from './updates.js';

const [DONGLE, GPU] = ['example.com/dongle', 'example.com/gpu'];
const asking = (cpu: string) =>
  pod({ containers: [{ name: 'a', resources: { limits: { cpu, [DONGLE]: '1', [GPU]: '1' } } }] });
const having = (names: string[]) => () => [
  { metadata: { name: 'a' }, status: { capacity: Object.fromEntries(['cpu', ...names].map((name) => [name, '1'])) } },
];

test.each<[string, string[], string[], string[], string[]]>([
  ['a host node has it', [DONGLE, GPU], [GPU], [], [DONGLE]],
  ['the Machine says that the host will have it', [DONGLE, GPU], [], [GPU], [DONGLE]],
  ['no Node in the tenant has it', [DONGLE], [], [], [DONGLE]],
])('a resource reaches the host if %s', (_what, inTenant, onHost, promised, kept) => {
  expect(tenantResourcesOf(asking('1'), having(inTenant), having(onHost), promised)).toEqual(kept);
});

test('one that does not is left out, and a resize does not bring it back', () => {
  const host = withoutResources(hostPod(asking('1')), [DONGLE]);
  expect(host.spec?.containers[0]?.resources?.limits).toEqual({ cpu: '1', [GPU]: '1' });
  expect(resizePatch(asking('2'), host).map(({ value }) => value)).toEqual([
    { requests: {}, limits: { cpu: '2', [GPU]: '1' } },
  ]);
});
