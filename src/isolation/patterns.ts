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

// With these an ingress controller serves further names, or ExternalDNS publishes them.

export const HOSTNAME_KEYS =
  /\/(server-alias|host-aliases|snis|router\.tls\.domains\.\d+\.(main|sans))$|^external-dns\.(alpha\.)?kubernetes\.io\/(internal-)?hostname$/;

/** The names that an annotation lists. Most list none. */
export const hostnamesIn = (key: string, value: string): string[] =>
  HOSTNAME_KEYS.test(key) ? value.split(',').flatMap((item) => item.trim().replace(/\.$/, '') || []) : [];

/** A controller may read anything but a plain name as a regular expression, or as several names. */
export const isAliasListed = (hostname: string, patterns: readonly string[] | undefined): boolean =>
  /^(\*\.)?[-.a-z0-9]+$/.test(hostname) && isHostnameListed(hostname, patterns);

export const redirectsToTwin = (key: string, value: string): boolean =>
  key.endsWith('/from-to-www-redirect') && value !== 'false';

/** The name that such a redirect also serves. */
export const twinOf = (hostname: string): string =>
  hostname.startsWith('www.') ? hostname.slice(4) : `www.${hostname}`;
