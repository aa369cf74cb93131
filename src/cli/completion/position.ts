import type { Command, Option } from 'commander';

/** Where the words before the cursor have led. */
export interface Position {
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
export function withAncestors(command: Command): Command[] {
  return command.parent ? [command, ...withAncestors(command.parent)] : [command];
}

export function optionNamed(command: Command, flag: string): Option | undefined {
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

export function positionAfter(program: Command, words: readonly string[]): Position {
  return words.reduce(after, { command: program, operands: [], given: new Map() });
}
