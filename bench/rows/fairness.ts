import { sleep } from '../../src/kube/clock.js';
import { numbered } from '../lab.js';
import { nameOnHost, timeBurst, trickle, watchingPods } from '../pods.js';
import type { Row } from '../row.js';
import { withTenant } from '../tenant.js';

const PODS_A_ROUND = 1000;

export const measure: Row = ({ host, rounds }) =>
  withTenant(host, (quiet) =>
    withTenant(host, (busy) =>
      watchingPods(host, quiet.workloadNamespace, async (onHost) => {
        const baseline = await trickle(quiet.api, onHost, 'alone', sleep(10_000));
        const burst = watchingPods(host, busy.workloadNamespace, (pods) =>
          timeBurst(busy.api, 'default', numbered('pod', rounds * PODS_A_ROUND), pods, nameOnHost),
        );
        const samples = await trickle(quiet.api, onHost, 'beside', burst);
        const what = "A quiet tenant's new pod while another bursts, p99";
        return [{ what, unit: 'ms', samples, baseline, percentile: 99, goal: { amount: 1000 } }];
      }),
    ),
  );
