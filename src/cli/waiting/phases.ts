import { sleep } from '../../kube/clock.js';
import { hasCode, messageOf } from '../../kube/errors.js';
import { attempt, type Check, formatChecks, hasFailed } from '../checks/check.js';
import { printable, type Terminal, terminalOf } from '../output.js';
import { type Phase, PhaseDisplay } from './display.js';

/** How long each reason may last. A registry may fail once, an autoscaler needs time for a node, and Cluster API retries a dial after 30 s. */
const GRACE_SECONDS: Readonly<Record<string, number>> = {
  CertificateAuthorityInvalid: 0,
  ClaimFromEarlierCluster: 0,
  DeletionHeld: 0,
  InvalidSetting: 0,
  MembersFailing: 0,
  RestoreFailed: 0,
  VolumesWouldStay: 0,
  WaitingForAddress: 0,
  WorkloadNamespaceRefused: 0,
  ImagePullFailed: 15,
  NameTaken: 15,
  NotAdmitted: 15,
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

export interface PhaseWait {
  readonly observe: () => Promise<Phase[]>;
  /** Asked only while no phase ends, because it costs far more than `observe`. */
  readonly diagnose: () => Promise<Check[]>;
  readonly terminal: Terminal;
  readonly timeoutSeconds: number;
  /** What has been left as it is, and how to go on. */
  readonly afterFailure: string;
}

/** Thrown by `observe` when there is nothing left to wait for. */
export class TerminalError extends Error {}

const POLL_MILLISECONDS = 250;
const DIAGNOSIS_SECONDS = 5;

function failure(headline: string, checks: readonly Check[], { afterFailure }: PhaseWait): Error {
  const unmet = checks.filter(({ status }) => status !== 'ok');
  const relevant = hasFailed(unmet) ? unmet.filter(({ status }) => status !== 'waiting') : unmet;
  return new Error(`${headline}\n${formatChecks(relevant, terminalOf(process.stderr))}${afterFailure}`);
}

/** Shows the phases until all are done. It gives up on a cause that lasts, and names it, well before the timeout. */
export async function awaitPhases(wait: PhaseWait): Promise<void> {
  const display = new PhaseDisplay(wait.terminal);
  const hasLasted = failureWatch();
  const start = performance.now();
  const seconds = (): number => (performance.now() - start) / 1000;
  let lastProgress = 0;
  let lastDiagnosis = 0;
  let mostDone = 0;
  let lastAmount = 0;
  let timedFrom = 0;
  try {
    for (;;) {
      const phases = await wait.observe().catch((error: unknown): Phase[] => {
        if (error instanceof TerminalError || hasCode(error, 401, 403)) throw error;
        return [{ name: 'The host', done: false, detail: messageOf(error) }];
      });
      display.show(phases, seconds());
      const current = phases.find(({ done }) => !done);
      if (!current) return;
      const done = phases.filter((phase) => phase.done).length;
      if (done > mostDone) [mostDone, lastProgress] = [done, seconds()];

      // A further pass over a volume counts from zero again.
      const amount = phases.reduce((sum, phase) => sum + (phase.progress ?? 0), 0);
      if (amount > 0 && amount !== lastAmount) [lastAmount, timedFrom] = [amount, seconds()];

      const isLate = seconds() - timedFrom >= wait.timeoutSeconds;
      if (isLate || seconds() - Math.max(lastProgress, lastDiagnosis) >= DIAGNOSIS_SECONDS) {
        const checks = await attempt('The host', wait.diagnose);
        lastDiagnosis = seconds();
        if (hasLasted(checks, lastDiagnosis)) throw failure(`stuck at "${current.name}"`, checks, wait);
        const detail = current.detail ? `: ${printable(current.detail)}` : '';
        if (isLate) throw failure(`still at "${current.name}" after ${wait.timeoutSeconds} s${detail}`, checks, wait);
      }
      await sleep(seconds() - lastProgress < 30 ? POLL_MILLISECONDS : 4 * POLL_MILLISECONDS);
    }
  } finally {
    display.clear();
  }
}
