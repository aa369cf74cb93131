import { expect, test } from '@jest/globals';
import { isOverdue } from './job-runner.js';

const now = new Date('2030-01-01T12:00:00Z');
const minutesAgo = (minutes: number) => new Date(now.getTime() - minutes * 60_000).toISOString();
const ended = (minutes: number) => ({ state: { terminated: { exitCode: 0, finishedAt: minutesAgo(minutes) } } });

test.each([
  ['has not begun', [], true],
  ['is in a long step', [ended(119), { state: { running: {} } }], false],
  ['has just ended a long step', [ended(119), ended(1)], false],
  ['has not gone on from its last step', [ended(119), ended(31)], true],
])('a pod of two hours that %s', (_name, initContainerStatuses, expected) => {
  const metadata = { name: 'server', creationTimestamp: minutesAgo(120) };
  const pods = [{ metadata, status: { phase: 'Pending', initContainerStatuses } }];
  expect(isOverdue({ job: { metadata }, pods } as never, { reason: 'Starting', message: '' }, now)).toBe(expected);
});
