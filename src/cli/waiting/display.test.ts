import { expect, test } from '@jest/globals';
import { PhaseDisplay } from './display.js';

function play(interactive: boolean): string {
  let text = '';
  const write = (more: string) => void (text += more);
  const display = new PhaseDisplay({ write, interactive, columns: 30, paint: (_colour, plain) => plain });
  const phases = (done: number) =>
    ['etcd', 'API'].map((name, index) => ({ name, done: index < done, detail: 'a pod is\nstarting' }));
  for (const [done, seconds] of [
    [0, 1],
    [1, 2],
    [1, 3],
    [1, 30],
    [1, 31],
    [2, 32],
  ] as const)
    display.show(phases(done), seconds);
  return text;
}

test('a pipe gets each phase once, a long wait once, and no control codes', () => {
  expect(play(false)).toBe('   2.0s  done     etcd\n  30.0s  waiting  API: a pod is starting\n  32.0s  done     API\n');
});

test('a terminal gets a line that is redrawn, and that never wraps', () => {
  expect(play(true).split('\r\u001b[2K').slice(1, 4)).toEqual([
    '   1.0s  waiting  etcd: a pod',
    '   2.0s  done     etcd\n   2.0s  waiting  API: a pod ',
    '   3.0s  waiting  API: a pod ',
  ]);
});
