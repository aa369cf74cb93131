import { expect, test } from '@jest/globals';
import { CONFIG_MAPS, PODS, type Pod, SERVICES } from '../../../src/kube/resources.js';
import { BUDGETS } from '../../support/workloads/kinds.js';
import { container, IDLE, IMAGE, serve, serviceSpec } from '../../support/workloads/manifests.js';
import { fileOf, WAIT_SECONDS, untilAnswers } from '../../support/workloads/network.js';
import { conditionOf } from '../../support/workloads/space.js';
import type { Target } from '../../support/workloads/target.js';

export function pods(target: () => Target): void {
  test.concurrent('init, sidecar and ephemeral containers run, and each can refer to a ConfigMap', async () => {
    const space = await target().namespace();
    const volumeMounts = [{ name: 'notes', mountPath: '/notes' }];
    const writer = async (name: string, rest: string) => {
      await space.create(CONFIG_MAPS, name, { data: { word: `from ${name}` } });
      const env = [{ name: 'WORD', valueFrom: { configMapKeyRef: { name, key: 'word' } } }];
      return container(`echo "$WORD" > /notes/${name}; ${rest}`, { name, env, volumeMounts });
    };
    const startupProbe = {
      exec: { command: ['test', '-s', '/notes/sidecar'] },
      periodSeconds: 1,
      failureThreshold: 120,
    };
    const pod = await space.runPod('many', {
      initContainers: [
        await writer('init', 'true'),
        { ...(await writer('sidecar', IDLE)), restartPolicy: 'Always', startupProbe },
      ],
      containers: [container(serve(), { volumeMounts })],
      volumes: [{ name: 'notes', emptyDir: {} }],
    });
    await space.patch(
      PODS,
      'many',
      { spec: { ephemeralContainers: [await writer('late', 'true')] } },
      'ephemeralcontainers',
    );
    await space.until(PODS, 'many', {
      status: {
        initContainerStatuses: [
          { name: 'init', state: { terminated: { exitCode: 0 } } },
          { name: 'sidecar', started: true, state: { running: {} } },
        ],
        containerStatuses: [{ name: 'main', ready: true, restartCount: 0 }],
        ephemeralContainerStatuses: [{ name: 'late', state: { terminated: { exitCode: 0 } } }],
      },
    });
    for (const name of ['init', 'sidecar', 'late']) expect(await fileOf(pod, `/notes/${name}`)).toBe(`from ${name}`);
  });

  test.concurrent('a failed pull shows on the pod, and a new image takes effect in place', async () => {
    const space = await target().namespace();
    const pod = await space.createPod('typo', {
      containers: [container(serve(), { image: 'registry.invalid/none:1' })],
    });
    await space.untilEvent(pod, 'Failed', /Failed to pull image "registry.invalid\/none:1"/);
    const waiting = { reason: expect.stringMatching(/^(ErrImagePull|ImagePullBackOff)$/) };
    await space.until(PODS, 'typo', { status: { phase: 'Pending', containerStatuses: [{ state: { waiting } }] } });

    await space.patch(PODS, 'typo', [{ op: 'replace', path: '/spec/containers/0/image', value: IMAGE }]);
    expect(await fileOf(await space.untilReady('typo'), '/')).toBe('typo');
    await space.untilEvent(pod, 'Started', /started/i);
  });

  test.concurrent('labels, resources and the deadline of a running pod change in place', async () => {
    const space = await target().namespace();
    const sized = (cpu: string) => ({ requests: { cpu }, limits: { cpu: '500m' } });
    const service = await space.create(SERVICES, 'chosen', { spec: serviceSpec('chosen') });
    const pod = await space.runPod('changing', { containers: [container(serve(), { resources: sized('10m') })] });

    await space.patch(PODS, 'changing', { metadata: { labels: { app: 'chosen' } } });
    await untilAnswers(service.spec?.clusterIP, 80, 'changing');

    const resize = [{ op: 'replace', path: '/spec/containers/0/resources', value: sized('20m') }];
    await space.patch(PODS, 'changing', resize, 'resize');
    const containerID = pod.status?.containerStatuses?.[0]?.containerID;
    await space.until(PODS, 'changing', { status: { containerStatuses: [{ containerID, resources: sized('20m') }] } });

    await space.patch(PODS, 'changing', { spec: { activeDeadlineSeconds: 1 } });
    const ended = await space.until(PODS, 'changing', { status: { phase: 'Failed' } });
    expect(ended.status?.reason).toBe('DeadlineExceeded');
  });

  test.concurrent('a readiness gate holds a pod back until its condition is set', async () => {
    const space = await target().namespace();
    const type = 'example.com/approved';
    const service = await space.create(SERVICES, 'gated', { spec: serviceSpec('gated') });
    await space.createPod('gated', { readinessGates: [{ conditionType: type }] });
    const held = await space.until(PODS, 'gated', (pod) =>
      expect(conditionOf(pod, 'ContainersReady')?.status).toBe('True'),
    );
    expect(conditionOf(held, 'Ready')).toMatchObject({ status: 'False', reason: 'ReadinessGatesNotReady' });

    await space.patch(
      PODS,
      'gated',
      [{ op: 'add', path: '/status/conditions/-', value: { type, status: 'True' } }],
      'status',
    );
    expect(conditionOf(await space.untilReady('gated'), type)?.status).toBe('True');
    await untilAnswers(service.spec?.clusterIP, 80, 'gated');
  });

  test.concurrent('a deleted pod runs its preStop hook, and shows its final status before it goes', async () => {
    const space = await target().namespace();
    const lifecycle = { preStop: { exec: { command: ['touch', '/warned'] } } };
    const pod = await space.runPod('leaving', {
      terminationGracePeriodSeconds: 60,
      containers: [container(serve('[ -e /warned ] && exit 7; exit 1'), { lifecycle })],
    });
    // Once it serves, its trap is set.
    await fileOf(pod, '/');
    await target().client.delete(PODS, pod);

    const options = {
      namespace: space.name,
      resourceVersion: pod.metadata.resourceVersion ?? '',
      seconds: WAIT_SECONDS,
    };
    let last: Pod | undefined;
    for await (const { type, object } of target().client.watch(PODS, options)) {
      if (type !== 'DELETED') continue;
      last = object;
      break;
    }
    expect(last?.status).toMatchObject({
      phase: 'Failed',
      containerStatuses: [{ state: { terminated: { exitCode: 7 } } }],
    });
  });

  test.concurrent('an eviction is refused while it would break a disruption budget', async () => {
    const space = await target().namespace();
    const pod = await space.runPod('guarded');
    await space.create(BUDGETS, 'budget', { spec: { minAvailable: 1, selector: { matchLabels: { app: 'guarded' } } } });
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: space.at('guarded') };
    const evict = () => target().client.create(PODS, eviction, { subresource: 'eviction' });
    await space.until(BUDGETS, 'budget', { status: { currentHealthy: 1, disruptionsAllowed: 0 } });
    await expect(evict()).rejects.toThrow(/disruption budget/);

    await space.runPod('spare', {}, { labels: { app: 'guarded' } });
    await space.until(BUDGETS, 'budget', { status: { disruptionsAllowed: 1 } });
    await evict();
    await space.untilGone(PODS, pod);
    expect(await space.list(PODS)).toMatchObject([{ metadata: { name: 'spare' } }]);
  });
}
