import { expect, test } from '@jest/globals';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { PERSISTENT_VOLUMES, PODS, QUOTAS } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { host, read, untilGone } from '../../support/host.js';
import { putToSleep } from '../../support/sleep.js';
import { patchCluster, workloadNamespace } from '../../support/syncer.js';
import * as files from './files.js';
import { outcomes, untilNoRunIsLeft } from './support.js';

const { backUp, BUSY, inDefault, inPod, only } = files;

const UNLOCK = '--after=rm -f /locked';
const IN_BUSY = '--in=default/name=busy';

export function testCommands(setting: files.Setting): void {
  const isLocked = async () => (await inPod(setting, 'busy', 'ls /')).includes('locked');
  const busyOutcome = async (backup: string) => (await outcomes(setting.tenant, backup)).busy;

  test('commands run before and after the last pass, and stay text', async () => {
    await files.addClaim(setting, 'busy', { script: BUSY });
    const pod = await files.hostPodUid(setting, 'busy');
    const before = `--before=touch /locked; echo '$(HOME) a&b=%20' > /data/mark`;
    await backUp(setting, 'commands', only('busy'), before, UNLOCK, IN_BUSY, '--allow-stop');
    expect(await busyOutcome('commands')).toBe('Commands');
    expect([await isLocked(), await files.hostPodUid(setting, 'busy')]).toEqual([false, pod]);
    expect(await inPod(setting, 'busy', 'cat /data/mark')).toBe('$(HOME) a&b=%20\n');
  });

  test('a command that fails is named, and the one after it still runs', async () => {
    const before = '--before=touch /locked; echo no such table >&2; exit 3';
    await expect(backUp(setting, 'failing', only('busy'), before, UNLOCK, IN_BUSY)).rejects.toThrow(
      /default\/busy was not copied: The command "before" failed in Pod default\/busy.*3.*no such table/,
    );
    expect(await isLocked()).toBe(false);
  });

  test('so it does if the backup is deleted in between', async () => {
    await backUp(setting, 'cancelled', only('busy'), '--before=touch /locked; sleep 4', UNLOCK, IN_BUSY, '--no-wait');
    await eventually(async () => expect(await isLocked()).toBe(true), 120);
    const metadata = { namespace: setting.tenant.namespace, name: 'cancelled' };
    await host.delete(NESTED_BACKUPS, { metadata });
    await untilGone(NESTED_BACKUPS, metadata);
    expect(await isLocked()).toBe(false);
    await untilNoRunIsLeft(setting.tenant);
  });

  test('a torn copy is restored on request', async () => {
    await inPod(setting, 'busy', 'echo torn > /data/mark');
    await expect(backUp(setting, 'torn', only('busy'))).rejects.toThrow(/default\/busy is torn/);
    await inPod(setting, 'busy', 'echo later > /data/mark');
    await files.here(setting, 'restore', 'demo', '--backup=torn', '--only=default/busy', '--allow-torn');
    expect(await files.markOf(setting, 'busy')).toBe('torn');
  });

  test('a stop wakes a sleeping tenant, and a pod with no controller comes back', async () => {
    const { uid } = (await read(PODS, inDefault('busy'), setting.tenant.client)).metadata;
    const pod = await files.hostPodUid(setting, 'busy');
    await putToSleep(setting.tenant);
    await backUp(setting, 'stopped', only('busy'), '--allow-stop');
    expect(await busyOutcome('stopped')).toBe('Stopped');
    await files.here(setting, 'wake', 'demo');
    await eventually(() => inPod(setting, 'busy', 'true'));
    expect(await files.hostPodUid(setting, 'busy')).not.toBe(pod);
    expect((await read(PODS, inDefault('busy'), setting.tenant.client)).metadata.uid).toBe(uid);
    await files.remove(setting, 'pod/busy', 'pvc/busy');
  });

  test('commands run around a snapshot, and around the last pass if the host refuses one', async () => {
    const { tenant } = setting;
    await files.addClaim(setting, 'snap', { spec: { storageClassName: 'csi' }, script: BUSY });
    const commands = [
      '--before=echo between > /data/mark',
      '--after=echo after > /data/mark',
      '--in=default/name=snap',
    ];
    await backUp(setting, 'snapshot', only('snap'), ...commands);
    expect([(await outcomes(tenant, 'snapshot')).snap, await files.markOf(setting, 'snap')]).toEqual([
      'Snapshot',
      'after',
    ]);
    await files.here(setting, 'restore', 'demo', '--backup=snapshot', '--only=default/snap');
    expect(await files.markOf(setting, 'snap')).toBe('between');

    const none = { 'count/volumesnapshots.snapshot.storage.k8s.io': '0' };
    const metadata = { namespace: await workloadNamespace(tenant), name: 'no-snapshots' };
    const quota = await host.create(QUOTAS, { metadata, spec: { hard: none } });
    await eventually(async () => expect((await read(QUOTAS, metadata)).status?.hard).toEqual(none));
    await backUp(setting, 'refused', only('snap'), ...commands);
    expect([(await outcomes(tenant, 'refused')).snap, await files.markOf(setting, 'snap')]).toEqual([
      'Commands',
      'after',
    ]);
    await host.delete(QUOTAS, quota);
    await files.remove(setting, 'pod/snap', 'pvc/snap');
  });

  test('a class that says so is cloned, and a policy of Retain keeps no clone', async () => {
    const { tenant } = setting;
    const storageClassName = await files.addCloningClass(setting);
    await patchCluster(tenant, { storage: { allowedSnapshotClasses: [] } });
    await files.addClaim(setting, 'cloned', {
      spec: { storageClassName, accessModes: ['ReadWriteOncePod'] },
      script: BUSY,
    });
    await backUp(setting, 'cloned', only('cloned'));
    expect((await outcomes(tenant, 'cloned')).cloned).toBe('Clone');
    const ofClass = async () =>
      (await host.list(PERSISTENT_VOLUMES)).filter(({ spec }) => spec?.storageClassName === storageClassName);
    await eventually(async () => expect(await ofClass()).toHaveLength(1));
  });

  test('with no clone, a claim for one pod alone is missed unless that pod may stop', async () => {
    await expect(backUp(setting, 'one-pod', only('cloned'), '--no-snapshots')).rejects.toThrow(
      /ReadWriteOncePod.*--allow-stop/,
    );
    await backUp(setting, 'one-pod-stopped', only('cloned'), '--no-snapshots', '--allow-stop');
    expect((await outcomes(setting.tenant, 'one-pod-stopped')).cloned).toBe('Stopped');
    await files.remove(setting, 'pod/cloned', 'pvc/cloned');
  });
}
