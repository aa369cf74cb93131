export const OLDEST_MINOR = 31;
export const NEWEST_MINOR = 37;
/** Cluster API 1.13 supports no older management cluster. */
export const OLDEST_HOST_MINOR = 32;
/** The versions that tenants have passed the tests with, oldest first. docs/reference/support.md says which tests. */
export const PASSED_VERSIONS = ['v1.31.4', 'v1.32.3', 'v1.33.4', 'v1.34.3', 'v1.35.12', 'v1.36.8', 'v1.37.3'] as const;

const MINORS = Array.from({ length: NEWEST_MINOR - OLDEST_MINOR + 1 }, (_, index) => OLDEST_MINOR + index);

/** Any whole version, such as `1.34.3`, `v1.35.0-rc.1` or `v1.34.3+vendor.1`. */
export const VERSION_PATTERN = '^v?[0-9]+[.][0-9]+[.](0|[1-9][0-9]*)(-[-0-9A-Za-z.]+)?([+][-0-9A-Za-z.]+)?$';
export const SUPPORTED_PATTERN = `^v?1[.](${MINORS.join('|')})([.]|$)`;

export function normalizeVersion(version: string): string {
  return version.startsWith('v') ? version : `v${version}`;
}

export const minorOf = (version: string): number => Number(normalizeVersion(version).split('.')[1]);

/**
 * What `capn` uses when it is given none. A newer tenant would accept pod fields that the host does not know.
 * Only a minor version adds fields, so the host's patch number does not count.
 */
export function defaultVersion(hostVersion?: string): string {
  const fits = (version: string): boolean => !hostVersion || minorOf(version) <= minorOf(hostVersion);
  return PASSED_VERSIONS.findLast(fits) ?? PASSED_VERSIONS[0];
}

/** The tag of the upstream images. A tag cannot hold `+`, so it becomes `_`, as in kubeadm. */
export function imageTag(version: string): string {
  return normalizeVersion(version).replace('+', '_');
}

/** Negative when `a` is older. A pre-release is older than its release. */
export function compareVersions(a: string, b: string): number {
  const sortable = (version: string): string =>
    normalizeVersion(version)
      .replace(/\+.*/, '')
      .replace(/^(v[\d.]+)(?:-(.*))?$/, (_, release: string, pre?: string) => `${release}.${pre ? `0.${pre}` : '1'}`);
  return sortable(a).localeCompare(sortable(b), 'en', { numeric: true });
}

/** Why the host would refuse this version. */
export function versionProblem(version: string): string | undefined {
  if (!new RegExp(VERSION_PATTERN).test(version)) {
    return `"${version}" is not a whole Kubernetes version with its patch number, such as ${defaultVersion()}`;
  }
  if (new RegExp(SUPPORTED_PATTERN).test(version)) return undefined;
  return `this provider supports Kubernetes 1.${OLDEST_MINOR} to 1.${NEWEST_MINOR}, not ${version}`;
}
