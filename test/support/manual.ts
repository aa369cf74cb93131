import { readdirSync, readFileSync } from 'node:fs';

const inDocs = readdirSync('docs', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));

export const PAGES = ['README.md', 'CHANGELOG.md', ...inDocs.map((name) => `docs/${name}`)];

/** The text of each fenced block in that language, under one heading if that is given. */
export function blocksOf(page: string, language: string, heading?: string): string[] {
  const whole = readFileSync(page, 'utf8');
  const text = heading ? (whole.split(/^## /m).find((part) => part.startsWith(`${heading}\n`)) ?? '') : whole;
  const blocks = [...text.matchAll(/^( *)```(\w*)\n(.*?)^\1```$/gms)].filter(([, , marked]) => marked === language);
  return blocks.map(([, indent, , body = '']) => body.replace(new RegExp(`^${indent}`, 'gm'), ''));
}
