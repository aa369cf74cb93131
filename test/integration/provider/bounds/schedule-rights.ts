import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS, TOPOLOGY_OWNED_LABEL } from '../../../../src/api/cluster-api.js';
import { NESTED_BACKUP_SCHEDULES } from '../../../../src/api/nested-backup.js';
import { NESTED_CLUSTER_POOLS } from '../../../../src/api/nested-cluster-pool.js';
import { NESTED_CONTROL_PLANES } from '../../../../src/api/nested-control-plane.js';
import { NAMESPACES, resource } from '../../../../src/kube/resources.js';
import { eventually } from '../../../support/eventually.js';
import { render } from '../../../support/in-process/cluster-api.js';
import { ROOT } from '../../../support/in-process/host.js';
import type { Provider } from '../../../support/in-process/provider.js';
import { read, untilCondition } from '../../../support/in-process/tenant.js';

const namespace = 'schedules';
const CLASSES = resource(CLUSTERS.apiVersion, 'ClusterClass', 'clusterclasses');
const NO_RIGHT = 'the right to create nestedbackupschedules';
const MANAGER = 'system:serviceaccount:capn-system:capn-manager';
const storage = { claimName: 'neighbour', passphraseSecretName: 'neighbour' };
const backups = { schedule: '@daily', storage };
const variables = [{ name: 'backups', value: backups }];
const ANYTHING = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

const topologyOf = (className: string, rest: object = {}) => ({
  classRef: { name: className },
  version: 'v1.34.3',
  ...rest,
});
const manifest = ({ apiVersion, kind }: { apiVersion: string; kind: string }, name: string, spec: object) => ({
  apiVersion,
  kind,
  metadata: { name },
  spec,
});

/** `owner` may write Clusters, pools, classes and control planes, and until the last test may not create a schedule. */
export function scheduleRights(provider: Provider): void {
  describe('a schedule that a control plane or a variable asks for', () => {
    let shipped: object;
    const kubectl = (words: string, object?: object) =>
      provider.host.kubectl(['-n', namespace, ...words.split(' ')], { input: object && JSON.stringify(object) });
    const apply = (object: object, flags = '--as=owner --dry-run=server') =>
      kubectl(`apply --server-side --force-conflicts --validate=false ${flags} -f -`, object);
    const grant = async (name: string, resources: string) => {
      await kubectl(`create role ${name} --verb=get,create,patch --resource=${resources}`);
      await kubectl(`create rolebinding ${name} --role=${name} --user=owner`);
    };
    const classWith = (name: string, schema: object, patches?: object[]) => {
      const declared = [{ name: 'backups', required: false, schema: { openAPIV3Schema: schema } }];
      return manifest(CLASSES, name, { ...shipped, patches, variables: declared });
    };
    const addClass = async (object: ReturnType<typeof manifest>) => {
      await apply(object, '--as=owner');
      await untilCondition(provider.host.client, CLASSES, { namespace, ...object.metadata }, 'VariablesReady');
    };
    const clusterWith = (topology: object, name = 'a') => manifest(CLUSTERS, name, { paused: true, topology });

    beforeAll(async () => {
      const { client, server } = provider.host;
      await client.create(NAMESPACES, { metadata: { name: namespace } });
      const objects = await render(server, readFileSync(join(ROOT, 'templates/clusterclass-nested.yaml'), 'utf8'));
      await apply({ apiVersion: 'v1', kind: 'List', items: objects.slice(0, -1) }, '--field-manager=test');
      shipped = objects.at(-1)?.spec ?? {};
      await grant('tenants', 'clusters,clusterclasses,nestedcontrolplanes,nestedclusterpools');
      await eventually(() => addClass(classWith('open', ANYTHING)));
    });

    test('takes the right to create one, from whoever sets the field', async () => {
      const controlPlane = manifest(NESTED_CONTROL_PLANES, 'a', { version: 'v1.34.3', backups });
      await expect(apply(controlPlane)).rejects.toThrow(`spec.backups takes ${NO_RIGHT}`);
    });

    test.each([{ variables }, { controlPlane: { variables: { overrides: variables } } }])(
      'or the variable, in a Cluster or a pool: %#',
      async (rest) => {
        const asked = topologyOf('open', rest);
        const cluster = clusterWith(asked);
        await expect(apply(cluster)).rejects.toThrow(`the variable backups takes ${NO_RIGHT}`);
        await apply(cluster, '--dry-run=server');
        const poolOf = (topology: object) =>
          manifest(NESTED_CLUSTER_POOLS, 'a', { size: 0, template: { spec: { topology } } });
        await apply(poolOf(topologyOf('open')));
        await expect(apply(poolOf(asked))).rejects.toThrow(`the variable backups takes ${NO_RIGHT}`);
        await apply(poolOf(asked), '--dry-run=server');
      },
    );

    test('or changes it, but not from whoever leaves it alone or removes it', async () => {
      await apply(clusterWith(topologyOf('open', { variables }), 'kept'), '--field-manager=kubectl');
      await apply(clusterWith(topologyOf('open', { variables, controlPlane: { replicas: 2 } }), 'kept'));
      await apply(clusterWith(topologyOf('open'), 'kept'));
      const changed = [{ name: 'backups', value: { ...backups, keep: 1 } }];
      await expect(apply(clusterWith(topologyOf('open', { variables: changed }), 'kept'))).rejects.toThrow(NO_RIGHT);
    });

    test('or gives a pool that has it another class', async () => {
      const poolOf = (className: string, size = 0) =>
        manifest(NESTED_CLUSTER_POOLS, 'kept', {
          size,
          template: { spec: { topology: topologyOf(className, { variables }) } },
        });
      await apply(poolOf('open'), '--field-manager=kubectl');
      await apply(poolOf('open', 1));
      await expect(apply(poolOf('another'))).rejects.toThrow(`a pool with backups takes ${NO_RIGHT}`);
    });

    test("which the manager has, for a pool's members", async () => {
      const member = clusterWith(topologyOf('open', { variables }));
      expect(await kubectl(`create --validate=false --as=${MANAGER} --dry-run=server -f -`, member)).toContain(
        'created',
      );
    });

    test("leaves alone another class's variable of that name, and its default", async () => {
      await addClass(classWith('other', { type: 'boolean', default: true }));
      expect(await apply(clusterWith(topologyOf('other')), '--as=owner --dry-run=server -o=yaml')).toContain(
        'value: true',
      );
      for (const value of [{ storage: 'tape' }, { storage: { bucket: 'a' } }])
        await apply(clusterWith(topologyOf('open', { variables: [{ name: 'backups', value }] })));
    });

    test.each([
      { ...ANYTHING, default: backups },
      { type: 'object', properties: { storage: { ...ANYTHING, default: storage } } },
      { type: 'object', additionalProperties: { ...ANYTHING, default: storage } },
      {
        type: 'object',
        properties: {
          storage: { type: 'object', properties: { passphraseSecretName: { type: 'string', default: 'a' } } },
        },
      },
    ])('cannot be a default, which Cluster API would add with its own rights: %#', async (schema) => {
      await expect(apply(classWith('defaults', schema))).rejects.toThrow('backups cannot have a default');
    });

    test('gets no new default for another field from someone without the right', async () => {
      const withKeep = classWith('open', { ...ANYTHING, properties: { keep: { type: 'integer', default: 1 } } });
      await expect(apply(withKeep)).rejects.toThrow(`the schema of the variable backups takes ${NO_RIGHT}`);
      await apply(withKeep, '--dry-run=server');
      await apply(classWith('open', ANYTHING));
    });

    test("is not made from a class's own patch", async () => {
      const { client } = provider.host;
      const { apiVersion, kind } = NESTED_CONTROL_PLANES;
      const selector = { apiVersion, kind: `${kind}Template`, matchResources: { controlPlane: true } };
      // No node has this label, so its pods cost nothing.
      const jsonPatches = Object.entries({ backups, placement: { nodeSelector: { absent: 'true' } } }).map(
        ([field, value]) => ({ op: 'add', path: `/spec/template/spec/${field}`, value }),
      );
      await addClass(classWith('patched', ANYTHING, [{ name: 'own', definitions: [{ selector, jsonPatches }] }]));
      await apply(manifest(CLUSTERS, 'patched', { topology: topologyOf('patched') }), '--as=owner');
      const name = { namespace, name: 'patched' };
      await untilCondition(client, NESTED_CONTROL_PLANES, name, 'BackupsReady', {
        message: /only through that variable/,
      });
      expect(await client.list(NESTED_BACKUP_SCHEDULES, { namespace })).toEqual([]);
      await expect(kubectl(`label --as=owner ncp patched ${TOPOLOGY_OWNED_LABEL}-`)).rejects.toThrow(
        'Remove spec.backups before the label',
      );

      await grant('schedules', 'nestedbackupschedules');
      const cluster = manifest(CLUSTERS, 'patched', { topology: topologyOf('patched', { variables }) });
      await eventually(() => apply(cluster, '--as=owner'));
      await eventually(() => read(client, NESTED_BACKUP_SCHEDULES, { namespace, name: 'patched-backups' }));

      const withoutBackups = [{ selector, jsonPatches: jsonPatches.slice(1) }];
      await addClass(classWith('patched', ANYTHING, [{ name: 'own', definitions: withoutBackups }]));
      await eventually(async () => {
        const { metadata, spec, status } = await read(client, NESTED_CONTROL_PLANES, name);
        expect([spec.backups, status?.observedGeneration]).toEqual([undefined, metadata.generation]);
      });
      await read(client, NESTED_BACKUP_SCHEDULES, { namespace, name: 'patched-backups' });
      await client.delete(CLUSTERS, { metadata: name });
    });
  });
}
