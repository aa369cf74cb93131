import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { copyLines, environmentText, strayFiles } from './open-repository.js';
import { repositoryOf } from './repository.js';

test("the manual's commands derive the same password and folder", async () => {
  const env = { ...process.env, PASSPHRASE: 'correct $(horse) "battery" ü', CLUSTER: 'team/demo' };
  const [, commands = ''] = /```sh\n(.*?)```/s.exec(readFileSync('docs/reference/backup-format.md', 'utf8')) ?? [];
  const printed = execFileSync('bash', ['-ec', commands], { env });
  const { password, folder } = await repositoryOf(env.PASSPHRASE, env.CLUSTER, 'a/team/demo/x.age');
  expect(printed.toString()).toBe(`password ${password}\nID ${folder.replace('a/team/demo/volumes-', '')}\n`);
});

test('Clusters that share a passphrase share no password', async () => {
  const [one, other] = await Promise.all(['a/demo', 'b/demo'].map((origin) => repositoryOf('same', origin, 'x.age')));
  expect(one?.password).not.toBe(other?.password);
});

test('any value reaches restic as the text that it is', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a \'"$`\\\n;()#ü'.split('')) });
  fc.assert(
    fc.property(text, (value) => {
      const script = `${environmentText({ VALUE: value, ABSENT: undefined })}printf %s "$VALUE$ABSENT"`;
      expect(execFileSync('sh', ['-c', script]).toString()).toBe(value);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("no claim's name can pass for the ID of a copy", () => {
  const claim = fc.string({ unit: fc.constantFrom(...'a/- \t\n:*\\'.split('')) });
  fc.assert(
    fc.property(fc.array(claim, { minLength: 1 }), (claims) => {
      const copies = claims.map((name, index) => ({ claim: name, volume: 'v', snapshotID: `id${index}` }));
      const input = `${copyLines(copies.map((one) => ({ ...one, phase: 'Completed' })))}\n`;
      const read = execFileSync('sh', ['-c', 'while read -r id claim; do echo "$id"; done'], { input });
      expect(read.toString().trim().split('\n')).toEqual(copies.map(({ snapshotID }) => snapshotID));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('every key but the first is stray, and so is a lock that nobody renews', () => {
  const at = (path: string, minutes: number) => ({ path, isFolder: false, bytes: 1, modified: minutes * 60_000 });
  const stray = strayFiles([at('added', 2), at('first', 1)], [at('old', 60), at('live', 96)], 100 * 60_000);
  expect(stray.map(({ path }) => path)).toEqual(['added', 'old']);
});
