import { beforeAll, expect, test } from '@jest/globals';
import { WATCH_FILTER_LABEL } from '../../../src/api/cluster-api.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { encodeSecretData } from '../../../src/kube/objects.js';
import { SECRETS } from '../../../src/kube/resources.js';
import type { Request } from '../../../src/kube/transport.js';
import { createAuthority } from '../../../src/pki/certificate.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, host, read, scaleManager } from '../../support/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import {
  dyingAfter,
  isWrite,
  type Life,
  liveThrough,
  targetOf,
  undisturbed,
  withoutKeyDigest,
} from '../../support/interruption.js';
import { type Intercept, refusal, runLocalManager, whileManaged } from '../../support/manager.js';
import {
  applyCluster,
  type ClusterName,
  deleteCluster,
  listOf,
  type Manifest,
  secretOf,
  untilCondition,
} from '../../support/tenant.js';

// Each case runs managers of its own, for its own namespace.
useProvider();
beforeAll(() => scaleManager(0));
const newNamespace = () => createNamespace('interruptions');

let reference: Promise<Life> | undefined;
const undisturbedLife = () => (reference ??= newNamespace().then((namespace) => liveThrough(namespace, undisturbed)));

/** Two writes are the same if they differ only in keys, times and versions. */
function shapeOf(request: Request): string {
  const body = JSON.stringify(JSON.parse(request.body ?? '{}'), (key, value: unknown) =>
    typeof value === 'object' || key === 'reason' ? value : '',
  );
  return `${request.method} ${targetOf(request)} ${withoutKeyDigest(body)}`;
}

test.concurrent('a manager that dies after every single write builds and removes the same cluster', async () => {
  let deaths = 0;
  const dying = dyingAfter(() => ++deaths > 0);
  const living = liveThrough(await newNamespace(), dying);
  const [life, expected] = await Promise.all([living, undisturbedLife()]);
  expect(life.inventory).toEqual(expected.inventory);
  expect(deaths).toBeGreaterThanOrEqual(life.writes.length);
});

test.concurrent('a manager whose every write is refused at first builds and removes the same cluster', async () => {
  const refused = new Set<string>();
  const living = liveThrough(await newNamespace(), (namespace, record, signal) =>
    runLocalManager({ namespace }, signal, async (request, send) => {
      if (!isWrite(request) || refused.has(shapeOf(request))) return record(request, send);
      refused.add(shapeOf(request));
      return refusal(500);
    }),
  );
  const [life, expected] = await Promise.all([living, undisturbedLife()]);
  expect(life.inventory).toEqual(expected.inventory);
  expect(refused.size).toBeGreaterThanOrEqual(new Set(life.writes).size);
});

// A proxy with no route answers 404 too.
test.concurrent.each([500, 403, 404])('a CA whose read fails with HTTP %i is not replaced', async (status) => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const { namespace } = cluster;
  const { cert, key } = createAuthority('own', { now: new Date(), lifetimeSeconds: 86_400 });
  const data = encodeSecretData({ 'tls.crt': cert, 'tls.key': key });
  const own = await host.create(SECRETS, { metadata: { namespace, name: 'demo-ca' }, data });
  const attempts: string[] = [];
  const failReads: Intercept = async (request, send) => {
    if (!targetOf(request).endsWith('/secrets/demo-ca')) return send();
    attempts.push(request.method);
    return isWrite(request) ? send() : refusal(status);
  };
  await whileManaged(
    (signal) => runLocalManager({ namespace }, signal, failReads),
    async () => {
      await applyCluster(cluster);
      await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', { message: /demo-ca.*refused by the test/ });
      await deleteCluster(cluster);
    },
  );
  expect([...new Set(attempts)]).toEqual(['GET']);
  expect(await secretOf(cluster, 'ca')).toEqual(own);
});

test('--namespace and --watch-filter each leave other objects alone', async () => {
  const [inside, outside] = [await newNamespace(), await newNamespace()];
  const apply = async (where: string, name: string, filter?: string): Promise<ClusterName> => {
    const edit = (objects: Manifest[]) => {
      for (const { metadata } of objects) if (filter) metadata.labels = { [WATCH_FILTER_LABEL]: filter };
    };
    // With no such class no pod starts, and none is needed here.
    await applyCluster({ namespace: where, name, edit, variables: { CAPN_STORAGE_CLASS: 'absent' } });
    return { namespace: where, name };
  };
  const others = await Promise.all([
    apply(outside, 'elsewhere', 'a'),
    apply(inside, 'other', 'b'),
    apply(inside, 'plain'),
  ]);
  const chosen = await apply(inside, 'chosen', 'a');
  await whileManaged(
    (signal) => runLocalManager({ namespace: inside, watchFilter: 'a' }, signal),
    () => eventually(() => secretOf(chosen, 'kubeconfig')),
  );
  for (const other of others) {
    expect((await read(NESTED_CONTROL_PLANES, other)).status).toBeUndefined();
    expect((await read(NESTED_CLUSTERS, other)).status).toBeUndefined();
    expect(await listOf(SECRETS, other)).toEqual([]);
  }
});
