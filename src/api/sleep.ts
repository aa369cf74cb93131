import * as Type from 'typebox/type';
import { type NotReady, Progress } from './conditions.js';
import { choice, count, fields, text, time } from './schema.js';

const SHORTEST_IDLE_SECONDS = 60;

export const SleepSpec = fields(
  {
    afterIdleSeconds: count(
      'Go to sleep once nobody has used the API for this long. Adding or removing it replaces the API server pods. Default: never.',
      { minimum: SHORTEST_IDLE_SECONDS },
    ),
    stopWorkloads: Type.Boolean({
      description: "Stop the tenant's own pods too, and wake for none of its workloads. Default: false.",
    }),
    after: time('Go to sleep once, when this time has come.'),
    wakeAfter: time('Wake once, when this time has come.'),
  },
  { description: 'Runs no pods while the tenant is not used. Its data is kept, and the next request wakes it.' },
);

const aboutWorkload = (description: string): Type.TString => text(description, { maxLength: 1024 });

export const SleepStatus = Type.Object(
  {
    state: choice(['Awake', 'Asleep', 'Waking'], 'Asleep from the moment that the pods are told to stop.'),
    since: time('When that state began.'),
    answered: Type.Optional(time('The latest `after` or `wakeAfter` that has been acted on.')),
    inputs: Type.Optional(text('A digest of the spec that it fell asleep with. Another spec wakes it.')),
    workloadsStoppedAt: Type.Optional(time("The tenant's pods that started before this were stopped for a sleep.")),
    heldUntil: Type.Optional(
      time('Set while a wake waits for the pods of webhooks and aggregated APIs: when it stops waiting.'),
    ),
    reason: Type.Optional(
      choice(['Requested', 'Idle', 'Workloads'], 'Why that state began. After a wake for Workloads it sleeps again.'),
    ),
    awakeSeconds: Type.Optional(count('How long it stays awake without use, after a wake for its workloads.')),
    keptAwakeBy: Type.Optional(aboutWorkload('The workload that holds a sleep off, and why.')),
    nextWake: Type.Optional(
      Type.Object(
        { time: time('When the wake begins.'), workload: aboutWorkload('Its kind, namespace and name.') },
        { description: 'The first workload to need the control plane at a set time. Ignored with stopWorkloads.' },
      ),
    ),
    scheduled: Type.Optional(
      Type.Array(aboutWorkload('Its kind, namespace and name.'), {
        description: 'The first of the CronJobs, unfinished Jobs, autoscalers and rollouts that it fell asleep with.',
      }),
    ),
  },
  { description: 'Present once spec.sleep has been set.' },
);
export type SleepStatus = Type.Static<typeof SleepStatus>;

export function isAwake(controlPlane: { status?: { sleep?: SleepStatus } } | undefined): boolean {
  return (controlPlane?.status?.sleep?.state ?? 'Awake') === 'Awake';
}

export const ASLEEP: NotReady = { reason: Progress.Asleep, message: 'Asleep: a request or capn wake starts it again' };

/** Only audit events show who makes a request, so they are what an idle time is judged by. */
export const reportsUse = ({ sleep }: { sleep?: Type.Static<typeof SleepSpec> }): boolean =>
  sleep?.afterIdleSeconds !== undefined;
