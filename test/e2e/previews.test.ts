import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { tenantId } from '../../src/api/names.js';
import { NESTED_ALLOWANCES } from '../../src/api/nested-allowance.js';
import { NESTED_CLUSTER_CLAIMS } from '../../src/api/nested-cluster-claim.js';
import { PODS } from '../../src/kube/resources.js';
import { eventually } from '../support/eventually.js';
import { allow, host, read } from '../support/host.js';
import { runbook } from '../support/runbook.js';
import { useLab } from '../support/suite.js';
import { podsOf } from '../support/tenant.js';
import { createUser, type User } from '../support/users.js';
import { traefikAddress } from '../support/web-site.js';

let namespace: string;
afterAll(() => host.delete(NESTED_ALLOWANCES, { metadata: { name: `${namespace}-previews` } }));
const newNamespace = useLab('previews');
let owner: User;
let pipeline: User;

beforeAll(async () => {
  namespace = await newNamespace();
  owner = await createUser(namespace, 'owner', 'capn-system-owner');
  pipeline = await createUser(namespace, 'pipeline', 'capn-system-claimer');
  // So that the pool starts no second tenant beside those of the other files.
  await allow(namespace, { totals: { clusters: 1 } });
});

const follow = (heading: string, user?: User) =>
  runbook('how-to/previews', heading, namespace, {
    ...user?.env,
    NAMESPACE: namespace,
    DOMAIN: `${namespace}.test`,
    PR: 'pr-42',
    INGRESS_CLASS: 'traefik',
  });
const readClaim = () => read(NESTED_CLUSTER_CLAIMS, { namespace, name: 'pr-42' });

async function openLink(): Promise<string> {
  const request = get({ host: await traefikAddress(), headers: { host: `pr-42.${namespace}.test` }, agent: false });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return `${response.statusCode} ${await text(response)}`;
}

test("the manual's preview has no pods in its sleep, answers its link, is found by the next push, and goes", async () => {
  await follow('Allow the hostnames');
  await follow('Create the pool', owner);
  await follow('Deploy at each push', pipeline);
  await eventually(async () => expect(await openLink()).toBe('200 This is pr-42\n'));
  const first = await readClaim();
  const cluster = { namespace, name: first.spec.clusterName ?? '' };

  await owner.capn('sleep', cluster.name);
  await eventually(async () => {
    const workloads = await host.list(PODS, { namespace: tenantId(namespace, cluster.name) });
    expect([...(await podsOf(cluster)), ...workloads].map(({ metadata }) => metadata.name)).toEqual([]);
  }, 120);
  expect(await openLink()).toBe('200 This is pr-42\n');

  expect(await follow('Deploy at each push', pipeline)).toContain('deployment.apps/web unchanged');
  const again = await readClaim();
  expect(again.spec.clusterName).toBe(cluster.name);
  expect(Date.parse(again.status?.lifetime?.expiresAt ?? '')).toBeGreaterThan(
    Date.parse(first.status?.lifetime?.expiresAt ?? ''),
  );

  await follow('Delete it when the pull request closes', pipeline);
  expect(await host.get(CLUSTERS, cluster)).toBeUndefined();
  await follow('Delete it when the pull request closes', pipeline);
});
