import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { expect } from '@jest/globals';
import { sleep } from '../../src/kube/clock.js';
import { STATEFUL_SETS } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import { lab } from './shell.js';
import type { Tenant } from './tenant.js';
import { claimSpec, container, replicated } from './workloads/manifests.js';

export interface PostgresOptions {
  readonly name: string;
  /** Default: the tenant's default class. */
  readonly storageClassName?: string;
}

export interface Writer {
  /** The ids of the rows whose commit has been acknowledged so far. */
  readonly committed: () => number[];
  readonly stop: () => Promise<void>;
}

const namespace = 'default';
const POSTGRES_USER = 26;
const WAIT_SECONDS = 180;
const WRITE_PAUSE_MILLISECONDS = 10;
/** A session can lose its server without being closed. */
const SILENCE_MILLISECONDS = 20_000;
const PSQL = ['psql', '--no-psqlrc', '--quiet', '--no-align', '--tuples-only', '--set=ON_ERROR_STOP=1'];

// The log is small, so that a short test sees checkpoints. `fsGroup` opens the data's folder further than PostgreSQL
// accepts. The lock file of a copy names a PID of another pod. And on SIGTERM itself, PostgreSQL would wait for its clients.
const SCRIPT = `set -e
if [ ! -e "$PGDATA" ]; then
  rm -rf /data/new
  initdb --pgdata=/data/new --data-checksums --wal-segsize=1 --no-locale --auth=trust --no-sync \\
    --set shared_buffers=16MB --set max_connections=20 --set min_wal_size=2MB --set max_wal_size=4MB
  echo 'CREATE TABLE writes (id bigint PRIMARY KEY, digest text NOT NULL UNIQUE)' |
    postgres --single -D /data/new -c exit_on_error=on postgres
  mv /data/new "$PGDATA"
fi
chmod 700 "$PGDATA"
rm -f "$PGDATA/postmaster.pid"
postgres -c fsync=on -c listen_addresses= -c unix_socket_directories="$PGHOST" &
trap 'kill -INT $!; wait $!; exit' TERM
wait $!`;

const inPod = (name: string): string[] => ['exec', `--namespace=${namespace}`, `${name}-0`];

const query = (tenant: Tenant, name: string, sql: string): Promise<string> =>
  tenant.kubectl([...inPod(name), '--', ...PSQL, `--command=${sql}`]);

const untilServing = (tenant: Tenant, name: string): Promise<string> =>
  eventually(() => query(tenant, name, 'SELECT 1'), WAIT_SECONDS);

/** Runs a StatefulSet in `default`, with the label `app: NAME`, the pod `NAME-0` and the claim `data-NAME-0`. */
export async function startPostgres(tenant: Tenant, { name, storageClassName }: PostgresOptions): Promise<void> {
  const main = container(SCRIPT, {
    image: (await lab(['postgres'])).trim(),
    env: [
      { name: 'PGDATA', value: '/data/postgres' },
      { name: 'PGHOST', value: '/tmp' },
    ],
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
    startupProbe: { exec: { command: ['pg_isready'] }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 600 },
  });
  await tenant.client.create(STATEFUL_SETS, {
    metadata: { namespace, name, labels: { app: name } },
    spec: {
      replicas: 1,
      serviceName: name,
      ...replicated(name, {
        containers: [main],
        securityContext: { fsGroup: POSTGRES_USER },
        terminationGracePeriodSeconds: 30,
      }),
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec({ storageClassName }) }],
    },
  });
  await untilServing(tenant, name);
}

/** Commits one row after another from this process, and reconnects until it is stopped. Resolves after the first commit. */
export async function startWriter(tenant: Tenant, name: string): Promise<Writer> {
  const committed: number[] = [];
  const stopping = new AbortController();
  // No id is tried twice, so a row that a restore has lost is never written again.
  let id = Number(await eventually(() => query(tenant, name, 'SELECT coalesce(max(id), 0) FROM writes'), WAIT_SECONDS));
  let lastError = '';

  const session = async (): Promise<void> => {
    const child = spawn('kubectl', [`--kubeconfig=${tenant.kubeconfig}`, ...inPod(name), '--stdin', '--', ...PSQL]);
    const watchdog = setTimeout(() => child.kill('SIGKILL'), SILENCE_MILLISECONDS);
    child.on('error', (error) => (lastError = error.message));
    child.stderr.on('data', (text: Buffer) => (lastError = text.toString()));
    child.stdin.on('error', () => undefined);
    const insert = () => child.stdin.write(`INSERT INTO writes VALUES (${++id}, md5('${id}')) RETURNING id;\n`);
    insert();
    for await (const line of createInterface(child.stdout)) {
      if (line === String(id)) committed.push(id);
      watchdog.refresh();
      await sleep(WRITE_PAUSE_MILLISECONDS);
      if (stopping.signal.aborted) child.stdin.end();
      else insert();
    }
    clearTimeout(watchdog);
  };
  const writing = (async () => {
    for (; !stopping.signal.aborted; await sleep(1000, stopping.signal)) await session();
  })();
  const stop = (): Promise<void> => {
    stopping.abort();
    return writing;
  };

  await eventually(() => {
    if (committed.length === 0) throw new Error(`${name} has committed no row: ${lastError}`);
  }).catch((error: unknown) => stop().then(() => Promise.reject(error)));
  return { committed: () => [...committed], stop };
}

/** Waits until the database serves. It must have all of those rows, and sound tables and indexes. */
export async function expectIntact(tenant: Tenant, name: string, ids: readonly number[]): Promise<void> {
  expect(ids.length).toBeGreaterThan(0);
  await untilServing(tenant, name);
  const stored = new Set((await query(tenant, name, 'SELECT id FROM writes')).trim().split('\n').map(Number));
  expect(ids.filter((id) => !stored.has(id))).toEqual([]);
  // It reports damage on its standard output, which a failed command's message leaves out.
  await tenant.kubectl([...inPod(name), '--', 'sh', '-c', 'pg_amcheck --install-missing --heapallindexed >&2']);
}
