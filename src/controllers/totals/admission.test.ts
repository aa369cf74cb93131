import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { AllowanceSpec } from '../../api/nested-allowance.js';
import { parseQuantity } from '../../kube/quantity.js';
import { admit, type Applicant } from './admission.js';

const allowances = (...specs: AllowanceSpec[]) =>
  specs.map((spec, index) => ({ metadata: { name: `a${index}` }, spec: { namespaces: ['team-*'], ...spec } }));
const tenant = (more: Partial<Applicant> = {}): Applicant => ({
  namespace: 'team-a',
  hasStarted: false,
  isPooled: false,
  quota: {},
  ...more,
});
const running = (cpu: string | undefined, reserved?: string) =>
  tenant({
    hasStarted: true,
    quota: cpu ? { cpu } : {},
    previous: { admitted: true, quota: reserved ? { cpu: reserved } : undefined },
  });
const admitted = (...args: Parameters<typeof admit>) => admit(...args).map((one) => one.admitted);
const cpus = (total: string, ...tenants: Applicant[]) =>
  admit(tenants, allowances({ totals: { quota: { cpu: total } } })).map(({ quota }) => quota?.cpu);

test('Clusters are counted over all of the namespaces, and those that run come first whatever their age', () => {
  const tenants = [tenant(), tenant({ namespace: 'team-b' }), tenant({ namespace: 'other' }), running(undefined)];
  expect(admitted(tenants, allowances({ totals: { clusters: 2 } }))).toEqual([true, false, true, true]);
  expect(admitted(tenants, allowances({ totals: { clusters: 0 } }))).toEqual([false, false, true, true]);
});

test('a generous total does not lift a strict one', () => {
  const both = allowances({ namespaces: ['*'], totals: { clusters: 100 } }, { totals: { clusters: 1 } });
  expect(admit([tenant(), tenant()], both)[1]).toEqual({
    admitted: false,
    message: 'NestedAllowance a1 allows 1 Clusters in all, and none is left',
  });
});

test('what is left of a Cluster is named only in its own namespace, and only for a lack of room', () => {
  const gone = { ...running('1', '1'), note: 'old is gone' };
  const isTold = (applicant: Applicant, spec: AllowanceSpec) =>
    admit([applicant, gone], allowances(spec))[0]?.message?.includes(gone.note);
  const [oneCluster, oneCpu] = [{ totals: { clusters: 1 } }, { totals: { quota: { cpu: 1 } } }];
  expect(isTold(tenant(), oneCluster)).toBe(true);
  expect(isTold(tenant({ quota: { cpu: 1 } }), oneCpu)).toBe(true);
  expect(isTold(tenant({ namespace: 'team-b' }), oneCluster)).toBe(false);
  expect(isTold(tenant(), oneCpu)).toBe(false);
  expect(isTold(tenant(), { longestLifetimeSeconds: 600 })).toBe(false);
});

test('a new tenant needs a quota that fits whole, and does not hold up a smaller one', () => {
  const asking = (cpu: string) => tenant({ quota: { cpu } });
  expect(cpus('300m', asking('100m'), asking('1'), tenant(), asking('0.2'))).toEqual([
    '100m',
    undefined,
    undefined,
    '0.2',
  ]);
});

test('raising or removing a quota takes nothing from another tenant', () => {
  expect(cpus('10', running('9', '2'), running('5', '5'))).toEqual(['5', '5']);
  expect(cpus('10', running(undefined, '2'), running('5', '5'))).toEqual(['2', '5']);
});

test('a lower total takes from the newest, and gives no quota to a tenant that had none', () => {
  expect(cpus('5500m', running('5', '5'), running(undefined), running('5', '5'))).toEqual(['5', undefined, '500m']);
});

test('under a longest lifetime, only a new tenant needs one, unless a pool deletes it', () => {
  const lifetimes = [undefined, { seconds: 600 }, { seconds: 600, extensionSeconds: 1 }];
  const tenants = [
    ...lifetimes.map((lifetime) => tenant({ lifetime })),
    tenant({ isPooled: true }),
    running(undefined),
  ];
  const records = admit(tenants, allowances({ longestLifetimeSeconds: 60 }, { longestLifetimeSeconds: 600 }));
  expect(records.map((one) => (one.admitted ? !!one.needsLifetime : 'waits'))).toEqual([
    'waits',
    true,
    'waits',
    true,
    false,
  ]);
});

test('whatever tenants ask for over time, the totals hold and a decision is stable', () => {
  const wishes = fc.array(fc.array(fc.option(fc.nat(4000), { nil: undefined }), { minLength: 6, maxLength: 6 }), {
    maxLength: 5,
  });
  fc.assert(
    fc.property(wishes, fc.nat(6), fc.nat(9000), (rounds, clusters, total) => {
      const bounds = allowances({ totals: { clusters, quota: { cpu: `${total}m` } } });
      let records: ReturnType<typeof admit> = [];
      for (const round of rounds) {
        const tenants = () =>
          round.map((cpu, index) =>
            tenant({ quota: cpu === undefined ? {} : { cpu: `${cpu}m` }, previous: records[index] }),
          );
        records = admit(tenants(), bounds);
        const inside = records.filter((one) => one.admitted);
        expect(inside.length).toBeLessThanOrEqual(clusters);
        expect(
          inside.reduce((sum, { quota }) => sum + Math.round(1000 * parseQuantity(quota?.cpu ?? 'none')), 0),
        ).toBeLessThanOrEqual(total);
        expect(admit(tenants(), bounds).filter((one) => one.admitted)).toEqual(inside);
      }
    }),
    { seed: 15 },
  );
});
