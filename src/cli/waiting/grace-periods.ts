import type { Check } from '../checks/check.js';

/** How long each reason may last. A registry may fail once, an autoscaler needs time for a node, and Cluster API retries a dial after 30 s. */
const GRACE_SECONDS: Readonly<Record<string, number>> = {
  CertificateAuthorityInvalid: 0,
  ClaimFromEarlierCluster: 0,
  InvalidSetting: 0,
  RestoreFailed: 0,
  VolumesWouldStay: 0,
  WaitingForAddress: 0,
  WorkloadNamespaceRefused: 0,
  ImagePullFailed: 15,
  NameTaken: 15,
  PodNotCreated: 15,
  ReconcileFailed: 15,
  Stopped: 15,
  Unschedulable: 120,
  ProbeFailed: 120,
};
const DEFAULT_GRACE_SECONDS = 45;

/** Returns a function that takes each diagnosis, and returns whether a failure has outlasted its grace period. */
export function failureWatch(): (checks: readonly Check[], seconds: number) => boolean {
  let since = new Map<string, number>();
  return (checks, seconds) => {
    const failures = checks.filter(({ status }) => status === 'failed');
    const keyOf = ({ name, reason }: Check): string => `${name}/${reason}`;
    since = new Map(failures.map((check) => [keyOf(check), since.get(keyOf(check)) ?? seconds]));
    return failures.some(
      (check) =>
        seconds - (since.get(keyOf(check)) ?? seconds) >= (GRACE_SECONDS[check.reason ?? ''] ?? DEFAULT_GRACE_SECONDS),
    );
  };
}
