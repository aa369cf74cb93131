import type { Figure } from './row.js';

/** Between the two nearest samples, so the 50th is the median. */
function percentileOf(samples: readonly number[], percent: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const place = ((sorted.length - 1) * percent) / 100;
  const [below = Number.NaN, above = Number.NaN] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

const rounded = (value: number): string => value.toFixed(Math.abs(value) < 100 && value % 1 ? 1 : 0);

function cells({ what, unit, samples, baseline, percentile = 50, goal }: Figure): string[] {
  const amount = (value: number): string => `${rounded(value)} ${unit}`.trim();
  const value = percentileOf(samples, percentile);
  const base = baseline && percentileOf(baseline, percentile);
  const ratio = base ? value / base : Number.NaN;
  const hasRange = samples.length > 1 && samples.length < 20;
  const range = hasRange ? ` (${rounded(Math.min(...samples))}–${rounded(Math.max(...samples))})` : '';
  const [aim, isMet] = !goal
    ? ['', true]
    : 'ratio' in goal
      ? [`${goal.ratio} ×`, ratio <= goal.ratio]
      : [amount(goal.amount), value <= goal.amount];
  return [
    what,
    amount(value) + range,
    base === undefined ? '' : amount(base),
    base ? ratio.toFixed(2) : '',
    isMet ? aim : `${aim}, **missed**`,
  ];
}

/** Markdown, as in docs/reference/performance.md. */
export function table(rows: Readonly<Record<string, readonly Figure[]>>): string {
  const head = ['Row', 'Figure', 'Result', 'Baseline', 'Ratio', 'Goal'];
  const lines = Object.entries(rows).flatMap(([row, figures]) =>
    figures.map((figure, index) => [index === 0 ? `\`${row}\`` : '', ...cells(figure)]),
  );
  return [head, head.map(() => '---'), ...lines].map((line) => `| ${line.join(' | ')} |`).join('\n');
}
