import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { customResourceDefinitions, KINDS } from '../../../src/api/crd.js';
import type { Kind } from '../../../src/api/kind.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import type { Rule } from '../../../src/api/schema.js';
import { messageOf } from '../../../src/kube/errors.js';
import type { KubeObject, Resource } from '../../../src/kube/objects.js';
import { resource } from '../../../src/kube/resources.js';
import { type ApiServer, startApiServer } from '../../support/api-server.js';
import { kindOf, leastSpec, REFUSALS, type Refusal, specWith } from './refusals.js';

type Written = KubeObject & { spec?: object; status?: object };

let server: ApiServer;
let objects = 0;

async function kubectl(...args: string[]) {
  const flags = [`--kubeconfig=${server.kubeconfig}`, `--cache-dir=${join(server.folder, 'cache')}`];
  return (await promisify(execFile)(join(server.tools, 'kubectl'), [...flags, ...args], { maxBuffer: 2 ** 26 })).stdout;
}

beforeAll(async () => {
  server = await startApiServer();
  // Client-side, which has the tighter limit on size.
  await kubectl('apply', '-f', 'config/crd');
  await kubectl('wait', '--for=condition=Established', 'crd', '--all');
});
afterAll(() => server?.stop());

const untyped = ({ apiVersion, kind, plural }: Resource) => resource<Written>(apiVersion, kind, plural);
const templateOf = ({ apiVersion, kind }: Kind) =>
  resource<Written>(apiVersion, `${kind}Template`, `${kind.toLowerCase()}templates`);
const create = (kind: Resource & { clusterWide?: boolean }, spec?: object) =>
  server.client.create(untyped(kind), {
    metadata: { namespace: kind.clusterWide ? undefined : 'default', name: `object-${++objects}` },
    spec,
  });
const setStatus = (kind: Kind, { metadata }: Written, value: object) =>
  server.client.patch(untyped(kind), metadata, [{ op: 'add', path: '/status', value }], { subresource: 'status' });

test('every CRD carries the label by which Cluster API finds its version', async () => {
  const labelled = await kubectl('get', 'crd', '-o', 'name', '-l', 'cluster.x-k8s.io/v1beta2=v1beta2');
  expect(labelled.trim().split('\n')).toHaveLength(customResourceDefinitions().length);
});

describe.each(KINDS)('$kind', (kind) => {
  test('takes its least spec, and gains no default but replicas', async () => {
    const { spec } = await create(kind, leastSpec(kind));
    expect(spec).toEqual({ ...leastSpec(kind), ...(kind.scaledBy === 'replicas' && { replicas: 1 }) });
  });
});

describe.each(KINDS.filter((kind) => kind.templateSpec))('$kind', (kind) => {
  test('has a template that can be cloned even when empty', async () => {
    expect((await create(templateOf(kind))).spec).toEqual({ template: { spec: {} } });
  });
});

describe.each(REFUSALS)('$field: $fix', (refusal) => {
  const { field, fix, before, spec = (value) => specWith(field, value) } = refusal;
  const kind = kindOf(refusal);

  async function write(value: unknown) {
    const wanted = { ...leastSpec(kind), ...spec(value) };
    if (!before) return create(kind, wanted);
    const made = await create(kind, { ...leastSpec(kind), ...before.spec });
    const old = before.status ? await setStatus(kind, made, before.status) : made;
    return server.client.replace(untyped(kind), { ...old, spec: wanted });
  }

  for (const value of refusal.bad) {
    test(`refuses ${JSON.stringify(value)}`, async () => {
      const answer = await write(value).then(() => 'accepted', messageOf);
      expect(answer).toContain(`${field}: `);
      expect(answer).toContain(fix);
    });
  }

  for (const value of refusal.good) {
    test(`accepts ${JSON.stringify(value)}, and then any status and new labels`, async () => {
      const object = await write(value);
      expect(object.spec).toMatchObject(JSON.parse(JSON.stringify(spec(value))));
      // A rule that fails here would stop the manager from reporting, or from taking its finalizer off.
      for (const etcdVolumeSize of ['1Ti', '1Ki', undefined]) {
        const initialization = { controlPlaneInitialized: !!etcdVolumeSize };
        if (kind.status) await setStatus(kind, object, { initialization, etcdVolumeSize });
        await server.client.patch(kind, object.metadata, { metadata: { labels: { size: `a${etcdVolumeSize}` } } });
      }
    });
  }
});

interface Schema {
  readonly properties?: Record<string, Schema>;
  readonly items?: Schema;
  readonly additionalProperties?: Schema;
  readonly 'x-kubernetes-validations'?: readonly Rule[];
}

function rulesIn(schema: Schema | undefined, path: string): { field: string; message?: string }[] {
  if (!schema) return [];
  return [
    ...(schema['x-kubernetes-validations'] ?? []).map(({ fieldPath = '', message }) => ({
      field: `${path}${fieldPath}`.slice(1),
      message,
    })),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => rulesIn(inner, `${path}.${name}`)),
    ...rulesIn(schema.items, `${path}[0]`),
    ...rulesIn(schema.additionalProperties, `${path}[key]`),
  ];
}

test.each(KINDS)('every rule of $kind is seen both to refuse and to pass', (kind) => {
  const root = { properties: { spec: kind.spec, status: kind.status }, 'x-kubernetes-validations': kind.rules };
  const rows = REFUSALS.filter((row) => kindOf(row) === kind && row.bad.length > 0 && row.good.length > 0);
  const untried = rulesIn(root as Schema, '').filter(
    ({ field, message }) => !rows.some((row) => row.field === field && message?.includes(row.fix)),
  );
  expect(untried).toEqual([]);
});

describe('a NestedControlPlaneTemplate', () => {
  const templates = templateOf(NESTED_CONTROL_PLANES);
  const isUpdate = (row: Refusal) => row.before && kindOf(row) === NESTED_CONTROL_PLANES && row.bad.length > 0;

  test.each(REFUSALS.filter(isUpdate))('may change $field', async ({ field, before, bad, spec }) => {
    const old = await create(templates, { template: { spec: before?.spec } });
    const template = { spec: spec?.(bad[0]) ?? specWith(field, bad[0]) };
    await expect(server.client.replace(templates, { ...old, spec: { template } })).resolves.toBeDefined();
  });

  test('still refuses what is always bad', async () => {
    const made = create(templates, { template: { spec: { exposure: { type: 'Ingress' } } } });
    await expect(made).rejects.toThrow(/spec.template.spec.exposure.host: .*set host to a DNS name/);
  });
});

test('kubectl apply names the field of a version that YAML reads as a number', async () => {
  const file = join(server.folder, 'number.yaml');
  const { apiVersion, kind } = NESTED_CONTROL_PLANES;
  await writeFile(file, `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: number}\nspec: {version: 1.34}\n`);
  await expect(kubectl('apply', '-f', file)).rejects.toThrow(/spec.version.*must be of type string/);
});

test('kubectl scale changes the replicas', async () => {
  const { metadata } = await create(NESTED_CONTROL_PLANES, leastSpec(NESTED_CONTROL_PLANES));
  await kubectl('scale', 'ncp', metadata.name, '--replicas=3');
  expect((await server.client.get(NESTED_CONTROL_PLANES, metadata))?.spec.replicas).toBe(3);
});

test.each([
  [
    'nc',
    { controlPlaneEndpoint: { host: 'api.test' } },
    {
      nodeMode: 'Used',
      workloadNamespace: 'mine',
      lifetime: { since: '2030-01-01T00:00:00Z', expiresAt: '2030-01-01T04:00:00Z', timeLeft: '3h' },
    },
    { READY: 'True', NODES: 'Used', WORKLOADS: 'mine', ENDPOINT: 'api.test', 'TIME LEFT': '3h' },
  ],
  [
    'ncp',
    { version: '1.34.3', replicas: 3 },
    { readyReplicas: 2, upToDateReplicas: 1, version: 'v1.33.4', externalEndpoint: { host: 'lb.test', port: 1 } },
    {
      AVAILABLE: 'True',
      DESIRED: '3',
      READY: '2',
      'UP-TO-DATE': '1',
      VERSION: 'v1.33.4',
      REASON: 'Why',
      'EXPOSED AT': 'lb.test',
    },
  ],
  ['nm', { providerID: 'nested://a' }, {}, { READY: 'True', REASON: 'Why', 'PROVIDER ID': 'nested://a' }],
  ['nbc', {}, { dataSecretName: 'secret' }, { READY: 'True', SECRET: 'secret' }],
])('kubectl get %s fills its columns', async (shortName, spec, status, columns) => {
  const kind = KINDS.find((one) => one.shortName === shortName) as Kind;
  const object = await create(kind, spec);
  const { name } = object.metadata;
  const condition = { status: 'True', reason: 'Why', message: '', lastTransitionTime: '2030-01-01T00:00:00Z' };
  const conditions = ['Ready', 'Available', 'Paused'].map((type) => ({ ...condition, type }));
  await setStatus(kind, object, { ...status, conditions });
  await kubectl('label', shortName, name, 'cluster.x-k8s.io/cluster-name=demo');

  const table = await kubectl('get', shortName, name, '-o', 'wide');
  const [heads = [], cells = []] = table.split('\n').map((line) => line.split(/ {2,}/));
  const shown = Object.fromEntries(heads.map((head, index) => [head, cells[index]]));
  expect(shown).toMatchObject({ CLUSTER: 'demo', PAUSED: 'True', ...columns });
});
