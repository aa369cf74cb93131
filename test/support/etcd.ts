import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { etcdClaimName, etcdClientName, etcdMemberName } from '../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { secretText } from '../../src/kube/objects.js';
import { CLAIMS, PODS } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import { host, read } from './host.js';
import { lab, run } from './shell.js';
import { site } from './site.js';
import { type ClusterName, listOf, podsOf, saveFile, secretOf, untilCondition, untilSettled } from './tenant.js';

export const claimOf = ({ namespace, name }: ClusterName, ordinal = 0) => ({
  namespace,
  name: etcdClaimName(name, ordinal),
});
export const memberOf = ({ namespace, name }: ClusterName, ordinal = 0) => ({
  namespace,
  name: etcdMemberName(name, ordinal),
});

/** etcd's own tool, so that the provider's client is not its own witness. */
export async function etcdctl(cluster: ClusterName, ...args: string[]): Promise<string> {
  const secret = await secretOf(cluster, 'apiserver-certs');
  const files = { cacert: 'etcd-ca.crt', cert: 'etcd-client.crt', key: 'etcd-client.key' };
  const flags = Object.entries(files).map(([flag, key]) => `--${flag}=${saveFile(secretText(secret, key))}`);
  const endpoint = `--endpoints=https://${etcdClientName(cluster.name)}.${cluster.namespace}.svc:2379`;
  return run(join((await lab(['tools'])).trim(), 'etcdctl'), [endpoint, ...flags, ...args]);
}

export async function membersOf(cluster: ClusterName): Promise<{ name?: string; isLearner?: boolean; ID: number }[]> {
  return JSON.parse(await eventually(() => etcdctl(cluster, 'member', 'list', '--write-out=json'))).members;
}

/** Waits for exactly that many members, pods and claims, all in order. */
export async function untilMembers(cluster: ClusterName, count: number): Promise<void> {
  await eventually(async () => {
    expect((await read(NESTED_CONTROL_PLANES, cluster)).status?.etcdMembers).toBe(count);
    expect((await listOf(CLAIMS, cluster)).map(({ status }) => status?.phase)).toEqual(Array(count).fill('Bound'));
    expect(await podsOf(cluster, 'etcd')).toHaveLength(count);
  }, 300);
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'EtcdMembersReady');
  await untilSettled(cluster);
  const names = (await membersOf(cluster)).map(({ name, isLearner }) => `${name}${isLearner ? ' learning' : ''}`);
  expect(new Set(names)).toEqual(
    new Set(Array.from({ length: count }, (_, ordinal) => memberOf(cluster, ordinal).name)),
  );
}

export async function loseClaim(cluster: ClusterName, ordinal = 0): Promise<void> {
  await host.delete(CLAIMS, { metadata: claimOf(cluster, ordinal) });
  await host.delete(PODS, { metadata: memberOf(cluster, ordinal) });
}

/** Empties a member's volume behind its claim's back, as a replaced disk would. */
export async function wipeVolume(cluster: ClusterName, ordinal = 0): Promise<void> {
  const { spec } = await read(CLAIMS, claimOf(cluster, ordinal));
  const folder = join(site.volumes, spec?.volumeName ?? '');
  expect(readdirSync(folder)).toContain('data');
  rmSync(join(folder, 'data'), { recursive: true, maxRetries: 5 });
  await host.delete(PODS, { metadata: memberOf(cluster, ordinal) }, { gracePeriodSeconds: 1 });
}
