import { homedir } from 'node:os';
import { expect, jest, test } from '@jest/globals';
import { Command, Option } from 'commander';
import { formatOption } from '../output.js';
import { addCompletion } from './command.js';
import type { Values } from './complete.js';

const names: Values = async (what) => [`${what}-a`, `${what}-b`];

async function run(args: string[], values = names) {
  const program = new Command('capn').version('1').option('--kubeconfig <file>').exitOverride();
  program
    .command('connect')
    .description('reach\na tenant')
    .argument('<cluster>')
    .option('-n, --namespace <name>')
    .option('--context <name>')
    .option('-q, --quiet')
    .addOption(formatOption())
    .addOption(new Option('--secret').hideHelp());
  program.command('create').argument('<name>');
  program.command('delete').alias('rm').argument('<cluster...>');
  program.command('manager', { hidden: true });
  addCompletion(program, values);
  const write = jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await program.parseAsync(args, { from: 'user' });
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}

const ask = async (line: string, values?: Values) =>
  (await run(['__complete', ...line.split(' ')], values)).replace(/\t.*/g, '').trimEnd().replaceAll('\n', ' ');

test.each([
  ['', 'connect create delete completion help :4'],
  ['help d', 'delete :4'],
  ['--version cr', 'create :4'],
  ['--kubeconfig connect cr', 'create :4'],
  ['completion ', 'bash zsh fish :4'],
  ['connect --', '--namespace --context --quiet --output --help --version --kubeconfig :4'],
  ['connect --help ', 'cluster-a cluster-b :4'],
  ['connect a ', ':4'],
  ['create ', ':4'],
  ['rm cluster-a ', 'cluster-b :4'],
  ['connect -o ', 'json yaml :4'],
  ['connect --output=y', 'yaml :4'],
  ['connect -qn ', 'namespace-a namespace-b :4'],
  ['connect a --context context-b', 'context-b :4'],
  ['connect --kubeconfig ', ':0'],
  ['connect --kubeconfig=a', ':0'],
  ['connect a -- kubectl -n ', ':0'],
  ['unknown ', ':4'],
])('%j gives %s', async (line, expected) => {
  expect(await ask(line)).toBe(expected);
});

test('a description follows a tab, on one line', async () => {
  expect(await run(['__complete', 'conn'])).toBe('connect\treach a tenant\n:4\n');
});

test.each(['-n team', '-nteam', '--namespace=team', '-n other -qn team'])('the look-up gets %s', async (flag) => {
  const values = jest.fn(names);
  await ask(`--kubeconfig ~/config connect --context=lab ${flag} `, values);
  expect(values.mock.calls).toEqual([
    ['cluster', { kubeconfig: `${homedir()}/config`, context: 'lab', namespace: 'team' }],
  ]);
});

test('a look-up that fails gives nothing', async () => {
  expect(await ask('connect ', () => Promise.reject(new Error('no host')))).toBe(':4');
});

test('a name that a shell could act on is left out', async () => {
  const values = async () => ['$(id)', '`id`', 'a;b', 'a b', 'a\n:0', ':0', '-a', '*', '\x1b[2J', 'me@arn:aws/a'];
  expect(await ask('connect --context ', values)).toBe('me@arn:aws/a :4');
});

test.each(['bash', 'zsh', 'fish'])('prints the script for %s', async (shell) => {
  expect(await run(['completion', shell])).toContain(`capn completion ${shell}`);
});
