import type { Completion } from './complete.js';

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
