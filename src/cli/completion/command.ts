import { Argument, type Command } from 'commander';
import { answer, complete, type Values } from './complete.js';
import { SCRIPTS } from './scripts.js';

const REQUEST = '__complete';

/** Adds `completion`, and the hidden command that its scripts and kubectl's plugin hook call. */
export function addCompletion(program: Command, values: Values): void {
  program
    .command('completion')
    .description('print the completion script for a shell')
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));

  program
    .command(REQUEST, { hidden: true })
    .argument('[words...]')
    .action(async (words: string[]) => void process.stdout.write(answer(await complete(program, words, values))));

  // The words are a half-typed line. Commander would act on a --version among them, and drop a `--`. Its own way round
  // that, positional options, would change how every other command is parsed.
  const parseOptions = program.parseOptions.bind(program);
  program.parseOptions = (words) => (words[0] === REQUEST ? { operands: words, unknown: [] } : parseOptions(words));
}
