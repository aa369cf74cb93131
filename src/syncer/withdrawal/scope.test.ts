import { expect, test } from '@jest/globals';
import type { Client } from '../../kube/client.js';
import type { KubeObject, ObjectName, Resource } from '../../kube/objects.js';
import { passedAnnotations } from '../annotations/passed.js';
import { KINDS } from '../kinds/table.js';
import { HOST_SCOPE, settings } from '../syncer.fixture.js';
import type { WithdrawalContext } from './controller.js';

const HOSTNAME = 'external-dns.alpha.kubernetes.io/hostname';
const THINGS = {
  definition: 'things.example.com',
  apiVersion: 'example.com/v1',
  kind: 'Thing',
  plural: 'things',
  hasStatusPath: false,
  references: [],
};

function onHost(name: string, annotations: Record<string, string>): KubeObject {
  const passed = passedAnnotations(
    { metadata: { name, annotations } },
    settings({ allowedAnnotations: ['*'], ingress: { allowedHostnames: ['a.test'], allowedGateways: [] } }),
  );
  return { metadata: { name, annotations: { ...passed, 'host.test/own': 'kept' } } };
}

test.each([
  ['customResources', 'custom-annotations', 'things'],
  ['pods', 'pod-annotations', 'pods'],
] as const)('%s lose a revoked annotation, and nothing else, without the tenant', async (key, stepName, plural) => {
  const objects = [
    onHost('both', { 'a.test/role': 'x', 'b.test/tier': 'y', [HOSTNAME]: 'a.test' }),
    onHost('fine', { 'b.test/tier': 'y' }),
  ];
  const patches: unknown[] = [];
  const host = {
    pages: () => [{ items: objects }],
    patch: (kind: Resource, { name }: ObjectName, patch: object) => patches.push([kind.plural, name, patch]),
  } as unknown as Client;
  const { withdrawal } = KINDS[key];
  const steps = withdrawal === 'none' ? [] : withdrawal({ reporter: () => undefined } as unknown as WithdrawalContext);
  const latest = settings({ customKinds: [THINGS], allowedAnnotations: ['b.test/*', HOSTNAME] });
  const step = steps.find(({ name }) => name === stepName);
  await step?.run({ host, hostScope: HOST_SCOPE, settings: latest, hostNodes: () => [] });
  expect(patches).toEqual([[plural, 'both', { metadata: { annotations: { 'a.test/role': null, [HOSTNAME]: null } } }]]);
});
