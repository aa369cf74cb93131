import { expect } from '@jest/globals';
import { COPY_LABEL } from '../../../src/api/labels.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_RESTORES } from '../../../src/api/nested-restore.js';
import { encodeSecretData, type KubeObject, type Resource } from '../../../src/kube/objects.js';
import { CLAIMS, JOBS, NETWORK_POLICIES, PODS, SECRETS } from '../../../src/kube/resources.js';
import { SNAPSHOTS } from '../../../src/kube/snapshots.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';
import { BUCKET, type S3 } from '../../support/s3.js';
import { workloadNamespace } from '../../support/syncer.js';
import type { ClusterName } from '../../support/tenant.js';

/** The two Secrets of the manual. */
export async function addStorageSecrets({ env }: S3, namespace: string): Promise<void> {
  const { AWS_ACCESS_KEY_ID = '', AWS_SECRET_ACCESS_KEY, PASSPHRASE } = env;
  // As made from files, with a line break at the end.
  const keys = { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY: `${AWS_SECRET_ACCESS_KEY}\r\n` };
  await host.create(SECRETS, { metadata: { namespace, name: 'backup-s3' }, data: encodeSecretData(keys) });
  const data = encodeSecretData({ passphrase: `${PASSPHRASE}\n` });
  await host.create(SECRETS, { metadata: { namespace, name: 'backup-passphrase' }, data });
}

export const s3Flags = (url = '', passphrase = 'backup-passphrase') => [
  `--s3=${url}`,
  '--s3-secret=backup-s3',
  `--passphrase-secret=${passphrase}`,
];

export const backupStatus = async ({ namespace }: ClusterName, name: string) =>
  (await read(NESTED_BACKUPS, { namespace, name })).status ?? {};

export const restorePhases = async ({ namespace }: ClusterName) =>
  (await host.list(NESTED_RESTORES, { namespace })).map(({ status }) => status?.phase);

/** For each claim's name, its consistency if it was copied, and otherwise its phase. */
export async function outcomes(cluster: ClusterName, backup: string): Promise<Record<string, string | undefined>> {
  const { volumes = [] } = await backupStatus(cluster, backup);
  return Object.fromEntries(
    volumes.map(({ claim, phase, consistency }) => [claim.split('/')[1], phase === 'Completed' ? consistency : phase]),
  );
}

export async function filesIn({ client }: S3, folder = ''): Promise<{ name: string; size: number }[]> {
  return (await client.listObjectsV2(BUCKET, folder, true).toArray()) as { name: string; size: number }[];
}

export async function untilNoRunIsLeft(cluster: ClusterName): Promise<void> {
  const ofRuns = { namespace: await workloadNamespace(cluster), labelSelector: COPY_LABEL };
  const kinds: Resource[] = [JOBS, PODS, CLAIMS, SNAPSHOTS, SECRETS, NETWORK_POLICIES];
  await eventually(async () => {
    const left: KubeObject[] = await host.list(JOBS, { namespace: cluster.namespace });
    for (const kind of kinds) left.push(...(await host.list(kind, ofRuns)));
    expect(left.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([]);
  }, 120);
}
