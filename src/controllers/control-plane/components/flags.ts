export type Flags = Readonly<
  Record<string, string | readonly string[] | { readonly variable: string } | { readonly each: readonly string[] }>
>;

/** The kubelet expands `$(NAME)` in arguments, and turns `$$` into `$`. */
export const literal = (text: string): string => text.replaceAll('$', () => '$$');

/** Ours, then the user's. The user's replaces ours of the same name, unless ours is a list: then it adds to it. */
export function renderFlags(own: Flags, extra: readonly { name: string; value: string }[] = []): string[] {
  const overridden = new Set(extra.map(({ name }) => name));
  const ours = Object.entries(own).flatMap(([name, value]) => {
    if (typeof value === 'string') return overridden.has(name) ? [] : `--${name}=${literal(value)}`;
    if ('variable' in value) return overridden.has(name) ? [] : `--${name}=$(${value.variable})`;
    if ('each' in value) return overridden.has(name) ? [] : value.each.map((one) => `--${name}=${literal(one)}`);
    return `--${name}=${literal(value.join(','))}`;
  });
  return [...ours, ...extra.map(({ name, value }) => `--${name}=${literal(value)}`)];
}
