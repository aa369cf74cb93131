import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { type KubeObject, secretText } from '../../src/kube/objects.js';
import { PODS, resource, SECRETS } from '../../src/kube/resources.js';
import { servesSnapshots, SNAPSHOT_GROUP, SNAPSHOTS } from '../../src/kube/snapshots.js';
import { eventually } from '../support/eventually.js';
import { lab } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { createReachableTenant } from '../support/tenant.js';
import { WAIT_SECONDS } from '../support/workloads/network.js';
import type { Space } from '../support/workloads/space.js';
import { createTarget, hostTarget, type Target } from '../support/workloads/target.js';

const VERSION = 'postgresql.cnpg.io/v1';
const DATABASES = resource<KubeObject & { spec: object; status?: { currentPrimary?: string } }>(VERSION, 'Cluster');
const BACKUPS = resource<KubeObject & { spec: object }>(VERSION, 'Backup');
const STORAGE = { size: '1Gi', storageClass: 'csi' };

const namespace = useLab('postgres');
let manifest: string;
beforeAll(async () => {
  manifest = (await lab(['software', 'cloudnative-pg'])).trim();
});

async function tenantTarget(): Promise<Target> {
  const name = 'postgres';
  const { client, kubeconfig } = await createReachableTenant({ namespace: await namespace(), name, workers: 2 });
  return createTarget({ name, client, kubeconfig, domain: 'cluster.local' });
}

describe.each([
  ['the host', async () => hostTarget()],
  ['a tenant', tenantTarget],
])('CloudNativePG on %s', (_, makeTarget) => {
  let target: Target;
  let space: Space;

  const untilHealthy = (name: string, readyInstances: number) =>
    space.until(DATABASES, name, { status: { phase: 'Cluster in healthy state', readyInstances } });
  const psql = async (pod: string, database: string, sql: string) =>
    (await space.kubectl(['exec', pod, '-c', 'postgres', '--', 'psql', '-Atq', database, '-c', sql])).trim();
  const untilRows = (pod: string, rows: string) =>
    eventually(
      async () => expect(await psql(pod, 'app', 'select item from orders order by 1')).toBe(rows),
      WAIT_SECONDS,
    );

  /** As an application does: with its password, through the primary's Service. */
  async function write(from: string, sql: string): Promise<void> {
    const uri = secretText(await space.read(SECRETS, 'db-app'), 'uri');
    await eventually(() => psql(from, `${uri}?connect_timeout=5`, sql), WAIT_SECONDS);
  }

  beforeAll(async () => {
    target = await makeTarget();
    // The operator looks for them only when it starts.
    await eventually(async () => expect(await servesSnapshots(target.client)).toBe(true));
    await target.kubectl(['apply', '--server-side', '-f', manifest]);
    space = await target.namespace();
    const spec = { instances: 2, storage: STORAGE, backup: { volumeSnapshot: {} } };
    // Its webhook refuses until the operator runs.
    await eventually(() => space.create(DATABASES, 'db', { spec }), WAIT_SECONDS);
    await untilHealthy('db', 2);
    await write('db-2', "create table orders (item text); insert into orders values ('apple')");
    await untilRows('db-2', 'apple');
  });

  afterAll(async () => {
    await target.cleanUp();
    await target.kubectl(['delete', '--ignore-not-found', '-f', manifest]);
  });

  test('the replica takes over with all rows when the primary is killed, and the old primary follows it', async () => {
    expect((await space.read(DATABASES, 'db')).status?.currentPrimary).toBe('db-1');
    await target.client.delete(PODS, await space.read(PODS, 'db-1'), { gracePeriodSeconds: 1 });
    await space.until(DATABASES, 'db', { status: { currentPrimary: 'db-2' } });
    await write('db-2', "insert into orders values ('pear')");
    await untilHealthy('db', 2);
    await untilRows('db-1', 'apple\npear');
    expect(await psql('db-1', 'app', 'select pg_is_in_recovery()')).toBe('t');
  });

  test('a new database starts from a volume snapshot of the first', async () => {
    const spec = { cluster: { name: 'db' }, method: 'volumeSnapshot', online: false };
    await space.create(BACKUPS, 'nightly', { spec });
    await space.until(BACKUPS, 'nightly', { status: { phase: 'completed' } });
    await write('db-2', "insert into orders values ('quince')");
    const storage = { apiGroup: SNAPSHOT_GROUP, kind: SNAPSHOTS.kind, name: 'nightly' };
    const bootstrap = { recovery: { volumeSnapshots: { storage } } };
    await space.create(DATABASES, 'copy', { spec: { instances: 1, storage: STORAGE, bootstrap } });
    await untilHealthy('copy', 1);
    await untilRows('copy-1', 'apple\npear');
  });
});
