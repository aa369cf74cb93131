import { expect, test } from '@jest/globals';
import type { NestedBackup } from '../../api/nested-backup.js';
import { surplus } from './retention.js';

const OUTCOMES = {
  '+': { phase: 'Completed', consistency: 'Snapshot' },
  '~': { phase: 'Completed', consistency: 'Torn' },
  '-': { phase: 'Failed' },
};

/** Oldest first. Each is a phase, or the outcomes of its volumes, as in `+-`. */
function deleted(backups: string[], keep: number): number[] {
  const objects = backups.map((text, index) => {
    const marks = /^[-+~]+$/.test(text) ? (text.split('') as (keyof typeof OUTCOMES)[]) : [];
    const volumes = marks.map((mark, claim) => ({ claim: `a/${claim}`, ...OUTCOMES[mark] }));
    const phase = marks.length === 0 ? text : /[-~]/.test(text) ? 'PartiallyFailed' : 'Completed';
    return { metadata: { name: `${index}`, creationTimestamp: `${index}` }, status: { phase, volumes } };
  });
  return surplus(objects as NestedBackup[], keep)
    .map(({ metadata }) => Number(metadata.name))
    .sort((a, b) => a - b);
}

test.each([
  ['failures', ['Completed', 'Completed', 'Failed', 'Failed', 'Failed', 'Failed', 'Running'], 1, [0, 2]],
  ['torn backups', ['+', '+', '~', '~', '~'], 2, [2]],
  ['backups that missed a volume', ['++', '+-', '+-'], 1, [1]],
  ['backups that lack the last good copy of a claim', ['+-', '-+', '--', '--'], 1, [2]],
])('%s never push a good one out', (_, backups, keep, expected) => {
  expect(deleted(backups, keep)).toEqual(expected);
});

test('a schedule that can copy no volume keeps its objects as one with no volumes does', () => {
  expect(deleted(['-', '-', '-', '-'], 2)).toEqual(deleted(['Completed', 'Completed', 'Completed', 'Completed'], 2));
});

test('lesser backups go once there are enough good ones', () => {
  expect(deleted(['~', '-', '+', '+'], 2)).toEqual([0, 1]);
});

test('a retained volume is no copy of the claim that has its name now', () => {
  const retained = { claim: 'a/db', volume: 'old', released: true, ...OUTCOMES['+'] };
  const backups = (['+', '~', '~'] as const).map((mark, index) => ({
    metadata: { name: `${index}`, creationTimestamp: `${index}` },
    status: { phase: 'PartiallyFailed', volumes: [retained, { claim: 'a/db', volume: 'new', ...OUTCOMES[mark] }] },
  }));
  expect(surplus(backups as NestedBackup[], 1).map(({ metadata }) => metadata.name)).toEqual(['1']);
});

test('copies that the storage does not list never push out the last that it does', () => {
  const backups = ['VolumeTorn', 'VolumeTorn', 'VolumesNotListed', 'VolumesNotListed'].map((reason, index) => ({
    metadata: { name: `${index}`, creationTimestamp: `${index}` },
    status: {
      phase: 'PartiallyFailed',
      conditions: [{ type: 'Ready', status: 'False', reason }],
      volumes: [
        { claim: 'a/files', ...OUTCOMES['+'] },
        { claim: 'a/db', ...OUTCOMES['~'] },
      ],
    },
  }));
  expect(surplus(backups as NestedBackup[], 1).map(({ metadata }) => metadata.name)).toEqual(['2', '0']);
});
