import { randomBytes } from 'node:crypto';
import { constants, mkdtemp, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from '@jest/globals';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';
import { run } from '../../support/shell.js';
import { claimSpec, container, IDLE, podSpec } from '../../support/workloads/manifests.js';
import * as files from './files.js';
import { addPreparedClass } from './prepared-class.js';
import { outcomes } from './support.js';

const { backUp, inPod, only } = files;

const MIB = 8;

/** Full of other data, as a disk that was used before. */
async function attachDevice(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'capn-block-'));
  const file = join(folder, 'disk');
  try {
    await writeFile(file, randomBytes(MIB * 2 ** 20));
    return (await run('losetup', ['--find', '--show', file])).trim();
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function addBlockClass(namespace: string, devices: string[]): Promise<string> {
  const [node] = await host.list(core.NODES);
  return addPreparedClass(
    { namespace, name: 'block', node: node?.metadata.name ?? '' },
    devices.map((path) => ({ capacity: { storage: `${MIB}Mi` }, volumeMode: 'Block', local: { path } })),
  );
}

export function testBlockVolumes(setting: files.Setting): void {
  const devices: string[] = [];
  afterAll(async () => {
    for (const device of devices) await run('losetup', ['--detach', device]);
  });
  const digest = () => eventually(() => inPod(setting, 'block', 'sha256sum /disk'), 120);

  test('a block volume in use is torn unless its pod stops, and comes back byte for byte', async () => {
    const { tenant } = setting;
    devices.push(await attachDevice());
    devices.push(await attachDevice());
    const metadata = { ...files.inDefault('block'), labels: { name: 'block' } };
    const storageClassName = await addBlockClass(tenant.namespace, devices);
    await tenant.client.create(core.CLAIMS, {
      metadata,
      spec: claimSpec({ storageClassName, volumeMode: 'Block', resources: { requests: { storage: `${MIB}Mi` } } }),
    });
    await tenant.client.create(core.PODS, {
      metadata,
      spec: podSpec({
        containers: [container(IDLE, { volumeDevices: [{ name: 'disk', devicePath: '/disk' }] })],
        volumes: [{ name: 'disk', persistentVolumeClaim: { claimName: 'block' } }],
      }),
    });
    await digest();
    await inPod(setting, 'block', 'dd if=/dev/zero of=/disk bs=1M seek=2 count=3 conv=fsync,notrunc');
    const [before, volume] = [await digest(), await files.volumeOf(setting, 'block')];

    await expect(backUp(setting, 'block-in-use', only('block'))).rejects.toThrow(/default\/block is torn/);
    await backUp(setting, 'block', only('block'), '--allow-stop');
    expect((await outcomes(tenant, 'block')).block).toBe('Stopped');
    await digest();
    await inPod(setting, 'block', 'dd if=/dev/urandom of=/disk bs=1M count=1 conv=fsync,notrunc');
    await files.here(setting, 'restore', 'demo', '--backup=block', '--only=default/block');
    expect(await digest()).toBe(before);
    await eventually(async () => expect(await files.volumeOf(setting, 'block')).not.toBe(volume));
  });

  test('an idle block volume counts as unchanged only if nothing wrote to it during its pass', async () => {
    const { tenant } = setting;
    const { spec } = await read(core.PERSISTENT_VOLUMES, { name: await files.volumeOf(setting, 'block') });
    await files.remove(setting, 'pod/block');
    await backUp(setting, 'block-idle', only('block'));
    expect((await outcomes(tenant, 'block-idle')).block).toBe('Unchanged');

    // As a pod would that comes and goes while the pass runs.
    const device = await open(spec?.local?.path ?? '', constants.O_WRONLY | constants.O_SYNC);
    let isWriting = true;
    const writing = (async () => {
      while (isWriting) await device.write(randomBytes(512), 0, 512, 0).then(() => sleep(5));
    })();
    try {
      await expect(backUp(setting, 'block-written', only('block'))).rejects.toThrow(/default\/block is torn/);
    } finally {
      isWriting = false;
      await writing.finally(() => device.close());
    }
    await files.remove(setting, 'pvc/block');
  });
}
