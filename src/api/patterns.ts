// Both also say whether one pattern lies within another.

/** A pattern is a whole text, or its start followed by `*`. */
export function isListed(text: string, patterns: readonly string[] = []): boolean {
  return patterns.some((pattern) => (pattern.endsWith('*') ? text.startsWith(pattern.slice(0, -1)) : text === pattern));
}

/** A pattern is a whole name, or `*.` and a domain, for names at any depth below it. */
export function isHostnameListed(hostname: string, patterns: readonly string[] = []): boolean {
  return patterns.some((pattern) =>
    pattern.startsWith('*.') ? hostname.endsWith(pattern.slice(1)) : hostname === pattern,
  );
}
