import { readFile } from 'node:fs/promises';
import { beforeAll, expect, test } from '@jest/globals';
import { translateService } from '../../src/syncer/kinds/services/translate.js';
import { Refusal } from '../../src/syncer/refusal.js';
import { HOST_SCOPE, hostPod, pod, settings } from '../../src/syncer/syncer.fixture.js';
import { lab } from '../support/shell.js';

// Walks every field of the newest Kubernetes' pod and Service specs. A field is translated if its value changes what
// goes to the host. Every other field must be listed here.

const NEWEST = 'v1.37.3';

const within = (parents: string[], fields: string[]) =>
  parents.flatMap((parent) => fields.map((field) => `${parent}.${field}`));
const CONTAINERS = ['containers', 'initContainers'];

const POD = {
  refused: [
    // Devices are allocated by the host's own drivers, which a tenant cannot see.
    'resourceClaims',
    ...within(CONTAINERS, ['resources.claims']),
    // The host's scheduler would not keep the group together.
    'schedulingGroup',
    ...within([...CONTAINERS.map((list) => `${list}.securityContext`), 'securityContext'], ['windowsOptions']),
    // These have the host's node connect to, or run, what the tenant names.
    ...within(
      ['volumes'],
      [
        'awsElasticBlockStore',
        'azureDisk',
        'azureFile',
        'cephfs',
        'cinder',
        'csi',
        'fc',
        'flexVolume',
        'flocker',
        'gcePersistentDisk',
        'gitRepo',
        'glusterfs',
        'iscsi',
        'nfs',
        'photonPersistentDisk',
        'portworxVolume',
        'quobyte',
        'rbd',
        'scaleIO',
        'storageos',
        'vsphereVolume',
      ],
    ),
  ],
  elsewhere: [
    // The tenant's own control plane acts on these.
    'automountServiceAccountToken',
    'evictionResponders',
    'overhead',
    'preemptionPolicy',
    'priority',
    'schedulerName',
    'serviceAccount',
    'volumes.ephemeral',
    // This can only be v1.
    ...within(
      [
        ...within(CONTAINERS, ['env.valueFrom']),
        ...within(['volumes', 'volumes.projected.sources'], ['downwardAPI.items']),
      ],
      ['fieldRef.apiVersion'],
    ),
    // The syncer acts on these, but not in the translation of a new pod.
    'ephemeralContainers',
    'nodeName',
    'schedulingGates.name',
    ...within(['volumes.projected.sources.serviceAccountToken'], ['audience', 'expirationSeconds']),
    ...within(['volumes.projected.sources.clusterTrustBundle'], ['name', 'signerName', 'labelSelector', 'optional']),
    ...within(
      ['volumes.projected.sources.podCertificate'],
      ['signerName', 'keyType', 'maxExpirationSeconds', 'userAnnotations'],
    ),
  ],
};

const SERVICE = { refused: [], elsewhere: ['externalName'] };

interface Schema {
  $ref?: string;
  type?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  required?: string[];
}

let definitions: Record<string, Schema>;

beforeAll(async () => {
  const source = (await lab(['source', NEWEST])).trim();
  ({ definitions } = JSON.parse(await readFile(`${source}/api/openapi-spec/swagger.json`, 'utf8')));
});

const resolve = (schema: Schema): Schema => definitions[schema.$ref?.split('/').at(-1) ?? ''] ?? schema;

/** Two values for the fields that do not take just any text. */
const VALUES: Record<string, unknown[]> = {
  fieldPath: ['metadata.name', 'metadata.uid'],
  operator: ['In', 'NotIn'],
  dnsPolicy: ['None', 'Default'],
  externalIPs: ['192.0.2.1', '192.0.2.2'],
  loadBalancerIP: ['192.0.2.1', '192.0.2.2'],
};

/** Optional fields without which their neighbours mean nothing. */
const COMPANIONS = ['labelSelector', 'values', 'keyPath'];

/** The first or the second sample of a schema, with its required fields and the one at `path`. */
function sample(given: Schema, name: string, path: string[] | undefined, which: number): unknown {
  const schema = resolve(given);
  if (schema.items) return [sample(schema.items, name, path, which)];
  if (schema.additionalProperties) return { a: sample(schema.additionalProperties, name, path, which) };
  if (schema.properties) {
    const [next, ...rest] = path ?? [];
    const fields = Object.entries(schema.properties).filter(([key]) =>
      [next, ...(schema.required ?? []), ...COMPANIONS].includes(key),
    );
    return Object.fromEntries(
      fields.map(([key, one]) => [key, sample(one, key, key === next ? rest : undefined, which)]),
    );
  }
  const values = VALUES[name] ?? { boolean: [true, false], integer: [1, 2] }[schema.type ?? ''] ?? ['a', 'b'];
  return values[path ? which : 0];
}

function leaves(given: Schema): string[][] {
  const { items, properties } = resolve(given);
  if (items) return leaves(items);
  return properties
    ? Object.entries(properties).flatMap(([key, one]) => leaves(one).map((rest) => [key, ...rest]))
    : [[]];
}

function expectAccountedFor(kind: string, lists: Record<string, string[]>, translate: (spec: object) => unknown) {
  const schema = { $ref: `io.k8s.api.core.v1.${kind}` };
  const outcomeOf = (path: string[]) => {
    try {
      const [one, other] = [0, 1].map((which) => JSON.stringify(translate(sample(schema, '', path, which) as object)));
      return one === other ? 'elsewhere' : 'translated';
    } catch (error) {
      if (error instanceof Refusal && error.reason === 'NotSupported') return 'refused';
      throw error;
    }
  };
  const found: Record<string, Set<string>> = { refused: new Set(), elsewhere: new Set(), translated: new Set() };
  for (const path of leaves(schema)) {
    const outcome = outcomeOf(path);
    const field = path.join('.');
    found[outcome]?.add(lists[outcome]?.find((listed) => `${field}.`.startsWith(`${listed}.`)) ?? field);
  }
  expect(found.translated?.size).toBeGreaterThan(20);
  for (const [outcome, listed] of Object.entries(lists))
    expect({ [outcome]: [...(found[outcome] ?? [])].sort() }).toEqual({ [outcome]: listed.toSorted() });
}

const rights = settings({
  allowedExternalRanges: ['192.0.2.0/24'],
  allowedLoadBalancerPorts: ['1-65535'],
  pods: {
    allowPrivileged: true,
    allowedRuntimeClasses: ['*'],
    allowedTaints: ['*'],
    priorityClasses: { a: 'high' },
    serviceAccounts: [{ namespace: 'shop', name: 'a', hostName: 'robot' }],
  },
});

test('each field of a pod is translated, acted on elsewhere, or refused on purpose', () => {
  const namespaces = () => ['a', 'b'].map((name) => ({ metadata: { name, labels: { a: name } } }));
  const labels = { a: 'a', b: 'b' };
  expectAccountedFor(
    'PodSpec',
    POD,
    (spec) => hostPod(pod({ subdomain: 'peers', ...spec }, { labels }), { rights, namespaces }).spec,
  );
});

test('each field of a Service is translated, acted on elsewhere, or refused on purpose', () => {
  const metadata = { namespace: 'shop', name: 'web' };
  expectAccountedFor(
    'ServiceSpec',
    SERVICE,
    (spec) => translateService(HOST_SCOPE, { metadata, spec }, rights).host.spec,
  );
});
