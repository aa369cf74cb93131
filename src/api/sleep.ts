import * as Type from 'typebox/type';
import { type NotReady, Progress } from './conditions.js';
import { choice, count, flag, optional, section, text, time } from './schema.js';

const SHORTEST_IDLE_SECONDS = 60;

export const SleepSpec = section(
  "These settings stop the control plane's pods while the tenant is not used. Its data is kept, and the next request wakes it.",
  {
    afterIdleSeconds: count(
      'The tenant goes to sleep once nobody has used it for this many seconds. Adding or removing this field replaces the API server pods. Default: never.',
      { minimum: SHORTEST_IDLE_SECONDS },
    ),
    stopWorkloads: flag(
      "If true, a sleep also stops the tenant's own pods, and no workload wakes the tenant. Default: false.",
    ),
    webTraffic: section(
      "These settings say what a request to one of the tenant's Ingresses or HTTPRoutes does. They apply only if stopWorkloads is true.",
      {
        wakes: flag(
          'If true, such a request wakes the tenant, and is held until its Service has a ready pod. Default: true.',
        ),
        countsAsUse: flag(
          'If true, such requests keep a tenant that is awake from falling asleep when idle. Default: the value of wakes.',
        ),
      },
    ),
    after: time('The tenant goes to sleep once, at this time. A request still wakes it.'),
    wakeAfter: time('The tenant wakes once, at this time.'),
  },
);

const aboutWorkload = (description: string): Type.TString => text(description, { maxLength: 1024 });

export const SleepStatus = Type.Object(
  {
    state: choice(['Awake', 'Asleep', 'Waking'], 'The state is Asleep from the moment that the pods begin to stop.'),
    since: time('The state began at this time.'),
    ...optional({
      answered: time('This is the latest `spec.sleep.after` or `spec.sleep.wakeAfter` that has been acted on.'),
      inputs: text('This is a digest of the spec with which the tenant fell asleep. A change of the spec wakes it.'),
      workloadsStoppedAt: time("The tenant's pods that started before this time were stopped for a sleep."),
      heldUntil: time(
        "A wake waits until this time at most for the pods of the tenant's webhooks and aggregated APIs. The field is set only during that wait.",
      ),
      reason: choice(
        ['Requested', 'Idle', 'Workloads', 'WebTraffic'],
        'This says why the state began. A tenant that woke for its Workloads or for WebTraffic goes back to sleep afterwards.',
      ),
      awakeSeconds: count(
        'After a wake for its workloads, the tenant stays awake for this many seconds if nobody uses it.',
      ),
      keptAwakeBy: aboutWorkload('This names the workload that keeps the tenant awake, and says why.'),
      nextWake: Type.Object(
        {
          time: time('The wake begins at this time.'),
          workload: aboutWorkload("This gives the workload's kind, namespace and name."),
        },
        {
          description:
            'This is the next workload that needs the control plane at a set time. It is ignored if spec.sleep.stopWorkloads is true.',
        },
      ),
      scheduled: Type.Array(aboutWorkload("This gives the workload's kind, namespace and name."), {
        description:
          'This lists the first few of the CronJobs, unfinished Jobs, autoscalers and rollouts that the tenant had when it fell asleep.',
      }),
    }),
  },
  { description: 'This says whether the tenant is asleep. It is present once spec.sleep has been set.' },
);
export type SleepStatus = Type.Static<typeof SleepStatus>;

export function isAwake(controlPlane: { status?: { sleep?: SleepStatus } } | undefined): boolean {
  return (controlPlane?.status?.sleep?.state ?? 'Awake') === 'Awake';
}

/** Whether the syncer has been told to stop the tenant's pods, in the sleep or the wake that the status shows. */
export const hasStoppedWorkloads = ({ workloadsStoppedAt, since }: SleepStatus): boolean =>
  Date.parse(workloadsStoppedAt ?? '') >= Date.parse(since);

export function webTrafficOf(sleep: Type.Static<typeof SleepSpec> | undefined): {
  wakes: boolean;
  countsAsUse: boolean;
} {
  const { wakes = true, countsAsUse = wakes } = sleep?.webTraffic ?? {};
  return { wakes, countsAsUse };
}

/** After such a wake, it goes back to sleep even if it has no idle time. */
export const sleepsAgain = (status: SleepStatus | undefined): boolean =>
  status?.reason === 'Workloads' || status?.reason === 'WebTraffic';

export const ASLEEP: NotReady = {
  reason: Progress.Asleep,
  message: 'The tenant is asleep: send it a request, or run capn wake',
};

/** Only audit events show who makes a request, so they are what an idle time is judged by. */
export const reportsUse = ({ sleep }: { sleep?: Type.Static<typeof SleepSpec> }): boolean =>
  sleep?.afterIdleSeconds !== undefined;
