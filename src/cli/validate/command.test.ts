import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { parse } from 'yaml';
import { validateCommand } from './command.js';
import { MAX_BYTES } from './problems.js';
import { reportText } from './report.js';
import { readBounded } from './sources.js';

const GOOD = 'apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: NestedCluster\nmetadata: {name: a}\n';
let folder: string;
const at = (name: string) => join(folder, name);

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'capn-validate-'));
  await mkdir(at('all/deeper'), { recursive: true });
  await mkdir(at('none'));
  await writeFile(at('all/good.yaml'), `${GOOD}---\napiVersion: v1\nkind: Secret\n`);
  await writeFile(at('all/notes.txt'), GOOD);
  await writeFile(at('all/deeper/bad.yml'), `${GOOD}sepc: {}\n`);
  await writeFile(at('foreign.yaml'), 'apiVersion: v1\nkind: Secret\n');
  await writeFile(at('empty.yaml'), '---\n');
  await writeFile(at('huge.yaml'), Buffer.alloc(MAX_BYTES + 1, '#'));
});
afterAll(() => rm(folder, { recursive: true }));

async function run(...args: string[]) {
  const write = jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await validateCommand().parseAsync(args, { from: 'user' });
    return { code: process.exitCode ?? 0, output: write.mock.calls.map(([text]) => text).join('') };
  } finally {
    write.mockRestore();
    process.exitCode = 0;
  }
}

test('a directory gives its manifests, and the summary says what was not checked', async () => {
  const { code, output } = await run('-f', at('all'));
  expect(code).toBe(0);
  expect(output).toMatch(
    /Checked 1 object: .*no problems.*\nSkipped 1 object not of this provider: Secret.\n.*Only the host/,
  );
});

test('input of which nothing can be checked does not pass', async () => {
  const { code, output } = await run('-f', at('foreign.yaml'));
  expect(code).toBe(1);
  expect(output).toMatch(/Nothing was checked.*\nSkipped 1 object/);
  expect(output).not.toContain('no problems');
});

test('-R goes deeper, and a problem fails the command', async () => {
  const { code, output } = await run('-Rf', at('all'));
  expect(code).toBe(1);
  expect(output).toContain(`${at('all/deeper/bad.yml')}:4:1:`);
});

test.each(['json', 'yaml'])('-o %s covers every -f, also after a file that is refused', async (format) => {
  const { output } = await run('-f', at('huge.yaml'), '-f', at('all/notes.txt'), '-f', at('all'), '-o', format);
  expect(parse(output)).toEqual({
    valid: false,
    checked: 2,
    skipped: { Secret: 1 },
    findings: [{ file: at('huge.yaml'), line: 1, column: 1, message: expect.stringContaining('larger than') }],
  });
});

test('- is standard input', async () => {
  const input = Readable.from([Buffer.from(`${GOOD}sepc: {}`)]);
  const stdin = jest.spyOn(process, 'stdin', 'get').mockReturnValue(input as typeof process.stdin);
  const { output } = await run('-f', '-').finally(() => stdin.mockRestore());
  expect(output).toContain('STDIN:4:1:');
});

test.each([
  ['missing.yaml', 'does not exist'],
  ['none', 'has no .yaml'],
  ['empty.yaml', 'no objects'],
])('%s is an error', async (name, words) => {
  await expect(run('-f', at(name))).rejects.toThrow(words);
});

test('input with no end is refused', async () => {
  function* endless() {
    for (;;) yield Buffer.alloc(2 ** 16);
  }
  await expect(readBounded(Readable.from(endless()))).rejects.toThrow('larger than');
});

test('a file cannot send escape codes to the terminal', () => {
  const findings = [{ file: 'a\x1b', line: 1, column: 1, object: '\x1b[2J', message: 'b\x07' }];
  const text = reportText({ valid: false, checked: 0, skipped: { '\x1b[2J': 1 }, findings }, (_, plain) => plain);
  expect(text.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});
