import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { answer } from './complete.js';
import { SCRIPTS } from './scripts.js';

const folder = mkdtempSync(join(tmpdir(), 'capn-completion-'));
afterAll(() => rmSync(folder, { recursive: true }));

const PRESS_TAB = `
exec 3>&1
capn() { printf 'asked %s\\n' "$@" >&3; echo noise >&2; printf %s "$ANSWER"; }
compopt() { echo "option $*"; }
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$TYPED COMP_POINT=\${#TYPED}
_capn capn "$END" 2>&1
for reply in "\${COMPREPLY[@]}"; do printf 'offered %s\\n' "$reply"; done
`;

/** `words` is the line as bash splits it, and `end` is the part that it would replace. */
function tab(line: string, words: string[], end: string, offer: string[] | 'files') {
  const ANSWER = answer(offer === 'files' ? offer : offer.map((value) => ({ value, description: 'about it' })));
  const env = { PATH: process.env.PATH, TYPED: line, END: end, ANSWER };
  const output = execFileSync('bash', ['--norc', '-c', SCRIPTS.bash + PRESS_TAB, 'bash', ...words], {
    cwd: folder,
    env,
  }).toString();
  const after = (label: string) =>
    [...output.matchAll(new RegExp(`^${label} (.*)$`, 'gm'))].map(([, rest]) => rest ?? '');
  return { asked: after('asked').slice(1), offered: after('offered'), options: after('option'), output };
}

test('bash offers the values without their descriptions, and no files or errors', () => {
  const result = tab('capn connect ', ['capn', 'connect', ''], '', ['a', 'b']);
  expect(result).toMatchObject({ asked: ['connect', ''], offered: ['a', 'b'], options: ['+o default'] });
  expect(result.output).not.toContain('noise');
});

test('bash is left to complete a file', () => {
  expect(tab('capn -f a', ['capn', '-f', 'a'], 'a', 'files')).toMatchObject({ offered: [], options: [] });
});

test.each([
  ['--output=', ['--output', '='], '', 'yaml', 'yaml'],
  ['--output=y', ['--output', '=', 'y'], 'y', 'yaml', 'yaml'],
  ['--context=arn:a', ['--context', '=', 'arn', ':', 'a'], 'a', 'arn:aws:b', 'aws:b'],
  ['--context me@l', ['--context', 'me', '@', 'l'], '@l', 'me@lab', '@lab'],
])('bash joins %s again, and replaces only its end', (typed, words, end, value, offered) => {
  const result = tab(`capn ${typed}`, ['capn', ...words], end, [value]);
  expect(result).toMatchObject({ asked: typed.split(' '), offered: [offered] });
});

test('bash runs nothing that is typed or answered, even once the line is entered', () => {
  const values = ['$(touch a)', '`touch b`', 'c; touch c', "d'e", '*'];
  const { offered } = tab('capn $(touch typed) ', ['capn', '$(touch typed)', ''], '', values);
  const entered = execFileSync('bash', ['--norc', '-c', `printf '%s\\n' ${offered.join(' ')}`], {
    cwd: folder,
  }).toString();
  expect(entered.trimEnd().split('\n')).toEqual(values);
  expect(readdirSync(folder)).toEqual([]);
});
