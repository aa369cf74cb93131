import { expect, test } from '@jest/globals';
import { HOST_POD_LABEL, LAST_STATE_ANNOTATION } from '../../../protocol/run-once.js';
import type { Pod, Secret } from '../../../kube/resources.js';
import { pod } from '../../syncer.fixture.js';
import { historyOf, phaseFor } from './run-once.js';

const JOB = pod({ restartPolicy: 'Never' });
const UNSCHEDULED = pod({}, { uid: 'host-1' });
const SCHEDULED = pod({ nodeName: 'a' }, { uid: 'host-1' });
const secret = (made?: string, saved?: Pod | string): Secret => ({
  metadata: {
    name: 'tokens',
    labels: made ? { [HOST_POD_LABEL]: made } : {},
    annotations: saved ? { [LAST_STATE_ANNOTATION]: typeof saved === 'string' ? saved : JSON.stringify(saved) } : {},
  },
});

test.each<[string, Pod, Pod | undefined, Secret | undefined, string]>([
  ['a new pod', JOB, undefined, undefined, 'never'],
  ['a pod whose Secret names no host pod', JOB, undefined, secret(), 'never'],
  ['a pod whose host pod vanished', JOB, undefined, secret('host-1'), 'unknown'],
  ['a pod that went unscheduled', JOB, UNSCHEDULED, secret('host-1'), 'never'],
  ['a Job that had a node', JOB, SCHEDULED, secret('host-1'), 'seen'],
  ['a server that had a node and no start', pod(), SCHEDULED, secret('host-1'), 'never'],
  ['a pod of which the manager saw more', JOB, UNSCHEDULED, secret('host-1', SCHEDULED), 'seen'],
  ['a pod whose later host pod vanished', JOB, UNSCHEDULED, secret('host-2', UNSCHEDULED), 'unknown'],
  ['a pod with a damaged last state', JOB, undefined, secret('host-1', '{'), 'unknown'],
])('the run of %s', (_what, given, cached, tokens, run) => {
  expect(historyOf(given, cached, tokens).run).toBe(run);
});

const EVICTED = '2030-01-01T12:00:10Z';
test.each<[string, Pod, string, string]>([
  ['before its eviction', JOB, '12:00:09', 'Succeeded'],
  ['at its eviction', JOB, '12:00:10', 'Failed'],
  ['after its eviction', JOB, '12:00:20', 'Failed'],
  ['as the tenant sees it terminate', pod(JOB.spec, { deletionTimestamp: EVICTED }), '12:00:20', 'Succeeded'],
  ['and already shows that', pod(JOB.spec, {}, { phase: 'Succeeded' }), '12:00:10', 'Succeeded'],
])('the phase of a pod that exits with 0 %s', (_when, given, end, phase) => {
  const state = { terminated: { exitCode: 0, finishedAt: `2030-01-01T${end}Z` } };
  const status = {
    phase: 'Succeeded',
    conditions: [{ type: 'DisruptionTarget', status: 'True', lastTransitionTime: EVICTED }],
    containerStatuses: [{ name: 'app', image: '', imageID: '', ready: false, restartCount: 0, state }],
  };
  expect(phaseFor(given, pod({}, { deletionTimestamp: EVICTED }, status))).toBe(phase);
});
