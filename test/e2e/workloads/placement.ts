import { expect, test } from '@jest/globals';
import { NAMESPACES, NODES, PODS, type Pod, type PodSpec } from '../../../src/kube/resources.js';
import { read } from '../../support/host.js';
import { container, IDLE } from '../../support/workloads/manifests.js';
import { conditionOf, type Space } from '../../support/workloads/space.js';
import type { Target } from '../../support/workloads/target.js';

const topologyKey = 'kubernetes.io/hostname';

function untilUnschedulable(space: Space, name: string, why: RegExp): Promise<Pod> {
  return space.until(PODS, name, (pod) => {
    const wanted = { status: 'False', reason: 'Unschedulable', message: expect.stringMatching(why) };
    expect(conditionOf(pod, 'PodScheduled')).toMatchObject(wanted);
  });
}

function avoiding(app: string, where: object = {}): Partial<PodSpec> {
  const term = { topologyKey, labelSelector: { matchLabels: { app } }, ...where };
  return { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
}

const ofTeam = (team: string) => ({ namespaceSelector: { matchLabels: { team } } });

/** Runs three pods of an app, and returns how many Nodes they are on. */
async function runThree(space: Space, app: string, spec: Partial<PodSpec>): Promise<number> {
  const pods = await Promise.all(['one', 'two', 'three'].map((name) => space.runPod(name, spec, { labels: { app } })));
  return new Set(pods.map((pod) => pod.spec?.nodeName)).size;
}

export function placement(target: () => Target): void {
  async function sameNodeAs({ spec }: Pod) {
    const { metadata } = await read(NODES, { name: spec?.nodeName ?? '' }, target().client);
    return { nodeSelector: { [topologyKey]: metadata.labels?.[topologyKey] ?? '' } };
  }

  test.concurrent('required anti-affinity looks in the namespaces that its term names', async () => {
    const [home, away] = await Promise.all([target().namespace(), target().namespace()]);
    const app = home.name;
    await target().client.patch(NAMESPACES, { name: home.name }, { metadata: { labels: { team: app } } });
    const refused = async (space: Space, name: string, where?: object) => {
      await space.createPod(name, avoiding(app, where));
      await untilUnschedulable(space, name, /anti-affinity/);
    };
    expect(await runThree(home, app, avoiding(app))).toBe(3);

    await Promise.all([
      refused(home, 'absent'),
      away.runPod('absent', avoiding(app)),
      refused(away, 'empty', { namespaceSelector: {} }),
      refused(away, 'labelled', ofTeam(app)),
      away.runPod('labelled-otherwise', avoiding(app, ofTeam('nobody'))),
      refused(away, 'listed', { namespaces: [home.name] }),
      refused(away, 'listed-or-labelled', { namespaces: [home.name], ...ofTeam('nobody') }),
      refused(away, 'labelled-or-listed', { namespaces: [away.name], ...ofTeam(app) }),
    ]);
  });

  test.concurrent('a pod that waits for affinity runs once a namespace gets the label that it selects', async () => {
    const [home, away] = await Promise.all([target().namespace(), target().namespace()]);
    const matchLabels = { team: home.name };
    const term = { topologyKey, labelSelector: { matchLabels: { app: 'first' } }, namespaceSelector: { matchLabels } };
    const affinity = {
      podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] },
      ...avoiding('passing').affinity,
    };
    const [first, passing] = await Promise.all([
      home.runPod('first'),
      away.runPod('passing'),
      away.createPod('second', { affinity }),
    ]);
    await untilUnschedulable(away, 'second', /pod affinity/);
    await target().client.patch(NAMESPACES, { name: home.name }, { metadata: { labels: matchLabels } });
    // A scheduler does not watch namespaces. It would try again only after five minutes, unless a pod to avoid goes.
    await away.remove(PODS, passing);
    expect((await away.untilReady('second')).spec?.nodeName).toBe(first.spec?.nodeName);
  });

  test.concurrent("a running pod's anti-affinity follows the labels that namespaces gain and lose", async () => {
    const [home, away] = await Promise.all([target().namespace(), target().namespace()]);
    const app = home.name;
    const label = (team: string | null) =>
      target().client.patch(NAMESPACES, { name: away.name }, { metadata: { labels: { team } } });
    const beside = await sameNodeAs(await home.runPod('guard', avoiding(app, ofTeam(app))));

    await label(app);
    // By the time that this one runs, everyone has seen the label.
    await away.runPod('unselected', beside);
    const kept = await away.createPod('kept-away', beside, { labels: { app } });
    await untilUnschedulable(away, 'kept-away', /existing pods anti-affinity/);
    await away.remove(PODS, kept);

    await label(null);
    await away.runPod('later', beside);
    await away.runPod('welcome', beside, { labels: { app } });
  });

  test.concurrent("anti-affinity holds against one pod of a StatefulSet, by that pod's own label", async () => {
    const space = await target().namespace();
    const labels = { 'statefulset.kubernetes.io/pod-name': `${space.name}-0` };
    const beside = await sameNodeAs(await space.runPod('member', {}, { labels }));
    await space.createPod('rival', { ...beside, ...avoiding('', { labelSelector: { matchLabels: labels } }) });
    await untilUnschedulable(space, 'rival', /anti-affinity/);
  });

  test.concurrent('topology spread counts the pods of its own namespace only', async () => {
    const [home, away] = await Promise.all([target().namespace(), target().namespace()]);
    const labels = { app: 'spread' };
    // With fewer Nodes than minDomains, each takes only maxSkew pods.
    const constraint = { topologyKey, maxSkew: 1, minDomains: 4, whenUnsatisfiable: 'DoNotSchedule' };
    const spec = { topologySpreadConstraints: [{ ...constraint, labelSelector: { matchLabels: labels } }] };
    expect(await runThree(home, labels.app, spec)).toBe(3);
    await home.createPod('four', spec, { labels });
    await untilUnschedulable(home, 'four', /topology spread/);
    await away.runPod('four', spec, { labels });
  });

  test.concurrent('a pod starts with the zone label that it has once it is bound', async () => {
    const space = await target().namespace();
    const zone = 'topology.kubernetes.io/zone';
    const fieldRef = { fieldPath: `metadata.labels['${zone}']` };
    const main = container(`echo "$ZONE $(cat /pod/zone)" > /seen; ${IDLE}`, {
      env: [{ name: 'ZONE', valueFrom: { fieldRef } }],
      volumeMounts: [{ name: 'pod', mountPath: '/pod' }],
    });
    const volumes = [{ name: 'pod', downwardAPI: { items: [{ path: 'zone', fieldRef }] } }];
    const { metadata } = await space.runPod(
      'zonal',
      { containers: [main], volumes },
      { labels: { [zone]: 'unbound' } },
    );
    const label = metadata.labels?.[zone];
    await space.untilPrints('zonal', 'cat /seen', `${label} ${label}`);
  });

  test.concurrent('a pod that fits nowhere says why', async () => {
    const space = await target().namespace();
    const pod = await space.createPod('huge', {
      containers: [container(IDLE, { resources: { requests: { cpu: '900' } } })],
    });
    expect((await untilUnschedulable(space, 'huge', /Insufficient cpu/)).status?.phase).toBe('Pending');
    await space.untilEvent(pod, 'FailedScheduling', /Insufficient cpu/);
    await space.remove(PODS, pod);
  });

  test.concurrent('a pod waits until its last scheduling gate is lifted', async () => {
    const space = await target().namespace();
    await space.createPod('gated', { schedulingGates: [{ name: 'example.com/one' }, { name: 'example.com/two' }] });
    const lift = () => space.patch(PODS, 'gated', [{ op: 'remove', path: '/spec/schedulingGates/0' }]);
    await lift();
    // A later pod runs, so this one has had its turn.
    await space.runPod('later');
    const held = await space.read(PODS, 'gated');
    expect(conditionOf(held, 'PodScheduled')?.reason).toBe('SchedulingGated');
    expect(held.spec?.nodeName).toBeUndefined();
    await lift();
    await space.untilReady('gated');
  });
}
