import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { printable, shellWord, table, terminalOf } from './output.js';

const stream = (isTTY: boolean) => ({ write: () => true, isTTY, columns: 80 });

test.each([
  [true, {}, true, true],
  [true, { NO_COLOR: '1' }, false, true],
  [true, { NO_COLOR: '' }, true, true],
  [true, { TERM: 'dumb' }, false, false],
  [false, {}, false, false],
])('a terminal (%s) with %j: colour %s, animation %s', (isTTY, environment, coloured, interactive) => {
  const terminal = terminalOf(stream(isTTY), environment);
  expect([terminal.paint('red', 'x') !== 'x', terminal.interactive]).toEqual([coloured, interactive]);
});

test("a tenant's text cannot send escape codes to the terminal", () => {
  expect(printable('a\u001b[2Jb\r\n  c\u009b')).toBe('a [2Jb c');
});

test('a shell reads each word back as it was', () => {
  const words = fc
    .sample(fc.string({ unit: 'grapheme-ascii' }), { seed: 4, numRuns: 300 })
    .filter((word) => !word.includes('\0'));
  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellWord).join(' ')}`], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('columns line up', () => {
  expect(
    table([
      ['A', 'B'],
      ['long', 'x'],
    ]),
  ).toBe('A      B\nlong   x\n');
});
