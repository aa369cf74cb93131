import type { Check } from '../checks/check.js';

/** Seconds. A registry may fail once, an autoscaler needs time for a node, and core retries a dial after 30 s. */
const PATIENCE: Readonly<Record<string, number>> = {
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
const USUAL_PATIENCE = 45;

/** Returns a function that is shown each diagnosis, and tells whether a failure has outlasted its chance to pass. */
export function failureWatch(): (checks: readonly Check[], seconds: number) => boolean {
  let since = new Map<string, number>();
  return (checks, seconds) => {
    const failures = checks.filter(({ status }) => status === 'failed');
    const keyOf = ({ name, reason }: Check): string => `${name}/${reason}`;
    since = new Map(failures.map((check) => [keyOf(check), since.get(keyOf(check)) ?? seconds]));
    return failures.some(
      (check) => seconds - (since.get(keyOf(check)) ?? seconds) >= (PATIENCE[check.reason ?? ''] ?? USUAL_PATIENCE),
    );
  };
}
