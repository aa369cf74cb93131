import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';

const block = (number: number) => execFileSync('hack/readme-commands', [String(number)], { encoding: 'utf8' });

test('the README has the blocks and the names that the kind workflow relies on', () => {
  expect(block(1)).toMatch(
    /^npm install .*^export IMAGE=\S+$.*kind create cluster --name capn.*capn create demo.*run hello/ms,
  );
  expect(block(2)).toMatch(/^kind delete cluster --name capn\n/);
  expect(block(1) + block(2)).not.toContain('```');
  expect(() => block(9)).toThrow(/Command failed/);
});
