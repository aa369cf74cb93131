import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { createProgram } from './program.js';

const manual = readFileSync('docs/reference/cli.md', 'utf8');
const program = createProgram();
const common = program.options.map(({ long }) => long);
// What runs in the provider's pods has a page of their own.
const commands = program
  .createHelp()
  .visibleCommands(program)
  .filter((one) => !['manager', 'syncer', 'backup-task', 'help'].includes(one.name()));

test.each(commands.map((command) => [command.name(), command] as const))(
  'the manual has capn %s with its flags, and no others',
  (name, command) => {
    const section = manual.split(/^## /m).find((text) => text.startsWith(`${name}\n`));
    expect(section).toBeDefined();
    const cells = [...(section ?? '').matchAll(/^\| (`-.*?) \| /gm)].map(([, cell = '']) => cell);
    const documented = cells.flatMap((cell) => cell.match(/--[-a-z0-9]+/g) ?? []);
    const flags = [command, ...command.commands]
      .flatMap(({ options }) => options)
      .map(({ long }) => long)
      .filter((flag) => !common.includes(flag));
    expect(new Set(documented)).toEqual(new Set(flags));
  },
);
