import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { CLAIMS, type Claim, PERSISTENT_VOLUMES, PODS, STORAGE_CLASSES } from '../../../src/kube/resources.js';
import { SNAPSHOT_CONTENTS, SNAPSHOT_GROUP, SNAPSHOTS } from '../../../src/kube/snapshots.js';
import { eventually } from '../../support/eventually.js';
import { read } from '../../support/host.js';
import { IN_LAB } from '../../support/site.js';
import { claimSpec, DATA_KEEPER, keepingData } from '../../support/workloads/manifests.js';
import { fileOf, WAIT_SECONDS, labTest } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import type { Target } from '../../support/workloads/target.js';

const CHART = fileURLToPath(new URL('chart', import.meta.url));

export function storage(target: () => Target): void {
  const untilVolume = (name: string, wanted: Record<string, unknown>) =>
    eventually(async () => {
      const volume = await read(PERSISTENT_VOLUMES, { name }, target().client);
      expect(volume).toMatchObject(wanted);
      return volume;
    }, WAIT_SECONDS);

  /** Returns the volume once it and the claim point at each other. */
  const untilBound = async (space: Space, { metadata: { name, uid } }: Claim) => {
    const { spec } = await space.until(CLAIMS, name, { status: { phase: 'Bound', capacity: { storage: '1Gi' } } });
    return untilVolume(spec?.volumeName ?? '', {
      spec: {
        claimRef: { ...space.at(name), uid },
        capacity: { storage: '1Gi' },
        accessModes: spec?.accessModes,
        storageClassName: spec?.storageClassName,
      },
      status: { phase: 'Bound' },
    });
  };

  test.concurrent('a claim of the default class waits for a pod, keeps its data, grows and is cleaned up', async () => {
    const space = await target().namespace();
    const claim = await space.create(CLAIMS, 'data', { spec: claimSpec() });
    const storageClass = await read(STORAGE_CLASSES, { name: claim.spec?.storageClassName ?? '' }, target().client);
    expect(storageClass).toMatchObject({ volumeBindingMode: 'WaitForFirstConsumer', reclaimPolicy: 'Delete' });
    await space.untilEvent(claim, 'WaitForFirstConsumer', /first consumer/);
    expect((await space.read(CLAIMS, 'data')).status?.phase).toBe('Pending');

    const writer = await space.runPod('writer', keepingData('data'));
    const volume = await untilBound(space, claim);
    expect(await fileOf(writer, '/data/first')).toBe(writer.metadata.uid);
    await space.remove(PODS, writer);
    const reader = await space.runPod('reader', keepingData('data'));
    expect(await fileOf(reader, '/data/first')).toBe(writer.metadata.uid);

    const larger = { storage: '2Gi' };
    // kind's class cannot grow a volume.
    if (IN_LAB || storageClass.allowVolumeExpansion) {
      await space.patch(CLAIMS, 'data', { spec: { resources: { requests: larger } } });
      await space.until(CLAIMS, 'data', { status: { phase: 'Bound', capacity: larger } });
      await untilVolume(volume.metadata.name, { spec: { capacity: larger } });
    }

    await space.remove(PODS, reader);
    await space.remove(CLAIMS, claim);
    await space.untilGone(PERSISTENT_VOLUMES, volume);
  });

  labTest('an Immediate class binds with no pod, and a retained volume can be claimed again', async () => {
    const [space, storageClassName] = await Promise.all([target().namespace(), target().immediateClass()]);
    const claim = await space.create(CLAIMS, 'old', { spec: claimSpec({ storageClassName }) });
    const volume = await untilBound(space, claim);
    const { name: volumeName } = volume.metadata;
    const patchVolume = (spec: object) => target().client.patch(PERSISTENT_VOLUMES, volume.metadata, { spec });

    await patchVolume({ persistentVolumeReclaimPolicy: 'Retain' });
    const writer = await space.runPod('writer', keepingData('old'));
    expect(await fileOf(writer, '/data/first')).toBe(writer.metadata.uid);
    await space.remove(PODS, writer);
    await space.remove(CLAIMS, claim);
    await untilVolume(volumeName, { status: { phase: 'Released' } });

    await patchVolume({ claimRef: null });
    await untilVolume(volumeName, { status: { phase: 'Available' } });
    const heir = await space.create(CLAIMS, 'new', { spec: claimSpec({ storageClassName, volumeName }) });
    expect((await untilBound(space, heir)).metadata.uid).toBe(volume.metadata.uid);
    const reader = await space.runPod('reader', keepingData('new'));
    expect(await fileOf(reader, '/data/first')).toBe(writer.metadata.uid);

    await patchVolume({ persistentVolumeReclaimPolicy: 'Delete' });
    await space.remove(PODS, reader);
    await space.remove(CLAIMS, heir);
    await space.untilGone(PERSISTENT_VOLUMES, volume);
  });

  labTest('a claim that is restored from a snapshot holds the files that its source had then', async () => {
    const space = await target().namespace();
    const source = await space.create(CLAIMS, 'source', { spec: claimSpec({ storageClassName: 'csi' }) });
    const writer = await space.runPod('writer', keepingData('source'));
    expect(await fileOf(writer, '/data/first')).toBe(writer.metadata.uid);
    const volume = await untilBound(space, source);

    const snapshot = await space.create(SNAPSHOTS, 'daily', {
      spec: { source: { persistentVolumeClaimName: 'source' } },
    });
    const name = `snapcontent-${snapshot.metadata.uid}`;
    await space.until(SNAPSHOTS, 'daily', {
      spec: { volumeSnapshotClassName: 'csi' },
      status: {
        readyToUse: true,
        restoreSize: '1Gi',
        boundVolumeSnapshotContentName: name,
        creationTime: expect.any(String),
      },
    });
    await space.untilEvent(snapshot, 'SnapshotReady', /daily is ready to use/);
    const content = await read(SNAPSHOT_CONTENTS, { name }, target().client);
    expect(content).toMatchObject({
      spec: {
        deletionPolicy: 'Delete',
        driver: volume.spec?.csi?.driver,
        source: { volumeHandle: volume.spec?.csi?.volumeHandle },
        volumeSnapshotRef: { ...space.at('daily'), uid: snapshot.metadata.uid },
      },
      status: { readyToUse: true, restoreSize: 2 ** 30, snapshotHandle: expect.any(String) },
    });

    await space.untilPrints('writer', 'echo later > /data/first; cat /data/first', 'later');
    const dataSource = { apiGroup: SNAPSHOT_GROUP, kind: SNAPSHOTS.kind, name: 'daily' };
    await space.create(CLAIMS, 'restored', { spec: claimSpec({ storageClassName: 'csi', dataSource }) });
    const reader = await space.runPod('reader', keepingData('restored'));
    expect(await fileOf(reader, '/data/first')).toBe(writer.metadata.uid);
    await space.remove(SNAPSHOTS, snapshot);
    await space.untilGone(SNAPSHOT_CONTENTS, content);
    await space.remove(PODS, writer);
    await space.remove(CLAIMS, source);
    await space.untilGone(PERSISTENT_VOLUMES, volume);
  });

  test.concurrent('a deleted claim is kept by the pod that runs with it, and not by one that waits for it', async () => {
    const space = await target().namespace();
    const claim = await space.create(CLAIMS, 'data', { spec: claimSpec() });
    const first = await space.runPod('first', keepingData('data'));
    await target().client.delete(CLAIMS, claim);
    const next = await space.createPod('next', keepingData('data'));
    await space.until(PODS, 'next', ({ status }) => expect(JSON.stringify(status)).toContain('is being deleted'));
    expect((await space.read(CLAIMS, 'data')).metadata.finalizers).toContain('kubernetes.io/pvc-protection');

    await space.remove(PODS, first);
    await space.untilGone(CLAIMS, claim);
    await space.create(CLAIMS, 'data', { spec: claimSpec() });
    expect(await fileOf(await space.untilReady('next'), '/data/first')).toBe(next.metadata.uid);
  });

  test.concurrent('a generic ephemeral volume has one claim, which goes with its pod', async () => {
    const space = await target().namespace();
    const pod = await space.runPod('scratch', {
      containers: [DATA_KEEPER],
      volumes: [{ name: 'data', ephemeral: { volumeClaimTemplate: { spec: claimSpec() } } }],
    });
    expect(await fileOf(pod, '/data/first')).toBe(pod.metadata.uid);
    expect(await space.list(CLAIMS)).toMatchObject([{ metadata: { ownerReferences: [{ uid: pod.metadata.uid }] } }]);
    const claim = await space.read(CLAIMS, 'scratch-data');
    const volume = await untilBound(space, claim);
    await space.remove(PODS, pod);
    await space.untilGone(CLAIMS, claim);
    await space.untilGone(PERSISTENT_VOLUMES, volume);
  });

  test.concurrent('helm installs a chart with a claim and waits for it, and its page is served through DNS', async () => {
    const space = await target().namespace();
    const flags = [`--namespace=${space.name}`, '--wait', `--timeout=${WAIT_SECONDS}s`, '--set=page=hello'];
    await target().helm(['install', 'site', CHART, ...flags]);
    expect((await space.read(CLAIMS, 'site')).status?.phase).toBe('Bound');
    await space.untilPrints('deployment/site', `wget -qO- http://${space.dnsName('site')}/`, /^hello$/m);
  });
}
