import { homedir } from 'node:os';
import type { Command, Option } from 'commander';
import type { HostFlags } from '../host/flags.js';

type Live = 'cluster' | 'namespace' | 'context';

/** Looks up the names that only the host or the kubeconfig knows. */
export type Values = (what: Live, flags: HostFlags) => Promise<string[]>;

export interface Candidate {
  readonly value: string;
  readonly description?: string;
}

/** `files` leaves the word to the shell. */
export type Completion = readonly Candidate[] | 'files';

/**
 * A name with nothing that a shell acts on. Our scripts would be safe with any, but kubectl's script also reads these
 * lines, and expands them.
 */
const INERT = /^[\p{L}\p{N}_][\p{L}\p{N}_.:@/+=,-]*$/u;

const bare = (values: readonly string[]): Candidate[] => values.map((value) => ({ value }));

async function live(what: Live, { given }: Position, values: Values): Promise<Candidate[]> {
  const flags = {
    // The shell has not expanded the words yet.
    kubeconfig: given.get('--kubeconfig')?.replace(/^(~|\$HOME)(?=\/)/, () => homedir()),
    context: given.get('--context'),
    namespace: given.get('--namespace'),
  };
  try {
    return bare((await values(what, flags)).filter((name) => INERT.test(name)));
  } catch {
    // An error would land in the middle of the line that is being typed.
    return [];
  }
}

async function valuesOf(option: Option | undefined, position: Position, values: Values): Promise<Completion> {
  if (option?.argChoices) return bare(option.argChoices);
  if (option?.long === '--namespace') return live('namespace', position, values);
  if (option?.long === '--context') return live('context', position, values);
  return option && /<file(\.\.\.)?>/.test(option.flags) ? 'files' : [];
}

function flagsOf(command: Command): Candidate[] {
  const options = withAncestors(command).flatMap((one) => one.createHelp().visibleOptions(one));
  const flags = options.flatMap(({ long, short, description }) =>
    [long, short].flatMap((value) => (value ? [{ value, description }] : [])),
  );
  return flags.filter(({ value }, index) => flags.findIndex((other) => other.value === value) === index);
}

async function operandsOf(position: Position, values: Values): Promise<Completion> {
  const { command, operands } = position;
  const commands = command.createHelp().visibleCommands(command);
  if (commands.length > 0 && (operands.length === 0 || operands.join(' ') === 'help')) {
    return commands.map((one) => ({ value: one.name(), description: one.summary() || one.description() }));
  }
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  if (argument?.argChoices) return bare(argument.argChoices);
  if (argument?.name() !== 'cluster') return [];
  return (await live('cluster', position, values)).filter(({ value }) => !operands.includes(value));
}

/** What may stand for the last word, which is the one being typed and may be empty. */
export async function complete(program: Command, words: readonly string[], values: Values): Promise<Completion> {
  const word = words.at(-1) ?? '';
  const position = positionAfter(program, words.slice(0, -1));
  const starting = (typed: string, all: Completion): Completion =>
    all === 'files' ? all : all.filter(({ value }) => value.startsWith(typed));

  if (position.passedOn) return 'files';
  if (position.pending) return starting(word, await valuesOf(position.pending, position, values));
  const [, flag, typed = ''] = /^(-[^=]+)=(.*)$/s.exec(word) ?? [];
  // As in cobra, the answer leaves out `--flag=`.
  if (flag) return starting(typed, await valuesOf(optionNamed(position.command, flag), position, values));
  return starting(word, word.startsWith('-') ? flagsOf(position.command) : await operandsOf(position, values));
}

/** Cobra's ShellCompDirectiveDefault and ShellCompDirectiveNoFileComp. */
export const FILES = ':0';
const NO_FILES = ':4';

/** Cobra's answer: a candidate a line, with its description after a tab, and then the directive. */
export function answer(completion: Completion): string {
  if (completion === 'files') return `${FILES}\n`;
  const lines = completion.map(({ value, description }) =>
    description ? `${value}\t${description.replace(/\s+/g, ' ')}` : value,
  );
  return `${[...lines, NO_FILES].join('\n')}\n`;
}

/** Where the words before the cursor have led. */
interface Position {
  readonly command: Command;
  readonly operands: readonly string[];
  /** The values given so far, by long flag. */
  readonly given: ReadonlyMap<string, string>;
  /** An option that still waits for its value. */
  readonly pending?: Option;
  /** After `--`, where the words are another program's. */
  readonly passedOn?: boolean;
}

/** A command also takes the options of those above it. */
function withAncestors(command: Command): Command[] {
  return command.parent ? [command, ...withAncestors(command.parent)] : [command];
}

function optionNamed(command: Command, flag: string): Option | undefined {
  return withAncestors(command)
    .flatMap(({ options }) => options)
    .find(({ short, long }) => flag === long || flag === short);
}

function withValue(position: Position, option: Option, value: string): Position {
  return { ...position, pending: undefined, given: new Map(position.given).set(option.long ?? option.flags, value) };
}

function afterFlag(position: Position, word: string): Position {
  const [, flag = '', rest = ''] = /^(--[^=]*|-.)(.*)$/s.exec(word) ?? [];
  const option = optionNamed(position.command, flag);
  if (!option) return position;
  if (option.required || option.optional) {
    if (rest) return withValue(position, option, rest.replace(/^=/, ''));
    return option.required ? { ...position, pending: option } : position;
  }
  // Short flags may share a dash, as in -Rf.
  return rest && !flag.startsWith('--') ? afterFlag(position, `-${rest}`) : position;
}

function after(position: Position, word: string): Position {
  const { command, operands, pending, passedOn } = position;
  if (passedOn) return position;
  if (pending) return withValue(position, pending, word);
  if (word === '--') return { ...position, passedOn: true };
  if (/^-./.test(word)) return afterFlag(position, word);
  const next = command.commands.find((one) => one.name() === word || one.aliases().includes(word));
  return next && operands.length === 0
    ? { ...position, command: next }
    : { ...position, operands: [...operands, word] };
}

function positionAfter(program: Command, words: readonly string[]): Position {
  return words.reduce(after, { command: program, operands: [], given: new Map() });
}
