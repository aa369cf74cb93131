/** The fewest letters to add, drop, change or swap with a neighbour. Case is ignored. */
export function distance(left: string, right: string): number {
  const [a, b] = [left.toLowerCase(), right.toLowerCase()];
  const rows = [Array.from({ length: b.length + 1 }, (_, column) => column)];
  const cost = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const changed = cost(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cost(i - 2, j - 2) + 1 : changed;
      row.push(Math.min(cost(i - 1, j) + 1, cost(i, j - 1) + 1, changed, swapped));
    }
  }
  return cost(a.length, b.length);
}

/** The name that was most likely meant, if any is near enough. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const reach = (name: string): number => Math.min(3, Math.ceil(name.length / 4));
  return names
    .filter((name) => Math.abs(name.length - typed.length) <= reach(name))
    .map((name) => ({ name, edits: distance(typed, name) }))
    .filter(({ name, edits }) => edits <= reach(name))
    .sort((a, b) => a.edits - b.edits)[0]?.name;
}
