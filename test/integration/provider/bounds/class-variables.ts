import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../../src/api/cluster-api.js';
import { validator } from '../../../../src/cli/validate/validate.js';
import { NAMESPACES, resource } from '../../../../src/kube/resources.js';
import { eventually } from '../../../support/eventually.js';
import { render } from '../../../support/in-process/cluster-api.js';
import { ROOT } from '../../../support/in-process/host.js';
import type { Provider } from '../../../support/in-process/provider.js';
import { untilCondition } from '../../../support/in-process/tenant.js';

const namespace = 'variables';
const CLASSES = resource(CLUSTERS.apiVersion, 'ClusterClass', 'clusterclasses');
const volume = { name: 'a', mountPath: '/a', emptyDir: {} };
const account = { namespace: 'a', name: 'a', hostName: 'a' };
const storage = { claimName: 'a', passphraseSecretName: 'a' };
const oidc = { issuerURL: 'https://issuer.test/s', clientIDs: ['a'] };

function clusterWith(name: string, value: unknown) {
  const topology = { classRef: { name: 'nested' }, version: 'v1.34.3', variables: [{ name, value }] };
  return {
    apiVersion: CLUSTERS.apiVersion,
    kind: CLUSTERS.kind,
    metadata: { namespace, name: 'a' },
    spec: { topology },
  };
}

/** Cluster API's own webhook judges, and `capn validate` has to agree. */
export function classVariables(provider: Provider): void {
  describe('a variable of the ClusterClass', () => {
    const validate = validator();
    const submit = (cluster: ReturnType<typeof clusterWith>) =>
      provider.host.client.create(CLUSTERS, cluster, { dryRun: true });

    beforeAll(async () => {
      const { client, server } = provider.host;
      await client.create(NAMESPACES, { metadata: { name: namespace } });
      // Through clusterctl, which could change a `$` or a backslash.
      const items = await render(server, readFileSync(join(ROOT, 'templates/clusterclass-nested.yaml'), 'utf8'));
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
      await provider.host.kubectl(['apply', '--validate=strict', '-n', namespace, '-f', '-'], { input });
      await untilCondition(client, CLASSES, { namespace, name: 'nested' }, 'VariablesReady');
      await eventually(() => expect(submit(clusterWith('absent', 1))).rejects.toThrow(/not defined/));
    });

    test.each<[string, unknown, RegExp]>([
      ['exposure', { tpye: 'LoadBalancer' }, /tpye/],
      ['exposure', { service: { nodeport: 30000 } }, /service\.nodeport/],
      ['exposure', { type: 'Loadbalancer' }, /value\.type.*Unsupported value/],
      ['exposure', { type: 'Ingress' }, /set host to a DNS name/],
      ['apiServer', { certSans: ['a.test'] }, /certSans/],
      ['apiServer', { extraArgs: [{ name: 'etcd-servers', value: 'a' }] }, /the provider sets this flag/],
      ['apiServer', { extraVolumes: [volume, volume] }, /extraVolumes.*the same name/],
      ['apiServer', { placement: { tolerations: [{ efect: 'NoSchedule' }] } }, /efect/],
      ['workerCapacity', { cpus: 2 }, /each key must be cpu/],
      ['workerLabels', { 'a b': 'c' }, /each key must be a label key/],
      ['etcdMembers', 2, /etcdMembers/],
      ['storageSize', '4GB', /storageSize/],
      ['storageSize', '0', /must be more than 0/],
      ['storageClass', 'Fast SSD', /storageClass/],
      ['imageRegistry', 'https://mirror.test', /no scheme/],
      ['workerCapacity', { cpu: 'lots' }, /workerCapacity.*cpu/],
      ['workerLabels', { tier: 'a b' }, /workerLabels.*tier/],
      ['sleep', { afterIdleSeconds: 5 }, /afterIdleSeconds/],
      ['sleep', { wakeAfter: '2030-01-01T00:00:00Z' }, /wakeAfter.*not specified/],
      ['quota', { hard: { pods: 'many' } }, /hard.*pods/],
      ['network', { isolated: false, allowInternet: false }, /only an isolated tenant/],
      ['network', { allowedEgressRanges: ['10.0.0.1'] }, /must be a CIDR/],
      ['nodes', { mode: 'Some' }, /mode.*Unsupported value/],
      ['pods', { serviceAccounts: [account, account] }, /the same namespace and name/],
      ['backups', { schedule: '@daily', storage: { passphraseSecretName: 'a' } }, /exactly one of s3 and claimName/],
      ['backups', { schedule: '@daily', storage, clusterName: 'other' }, /clusterName/],
      ['allowedAnnotations', '', /allowedAnnotations/],
      ['etcdQuota', '1Mi', /at least 16Mi/],
      ['etcdStorageType', 'Memory', /Unsupported value/],
      ['etcdStorageAdoptExistingClaim', '', /etcdStorageAdoptExistingClaim/],
      ['workerTaints', [{ key: 'a', effect: 'Never' }], /effect/],
    ])('%s: %j is refused', async (name, value, message) => {
      const cluster = clusterWith(name, value);
      await expect(submit(cluster)).rejects.toThrow(message);
      expect(validate(JSON.stringify(cluster)).diagnostics).toHaveLength(1);
    });

    test.each<[string, unknown]>([
      ['exposure', { type: 'TLSRoute', host: 'a.test', tlsRoute: { parentRefs: [{ name: 'a', namespace: 'b' }] } }],
      ['apiServer', { oidc: [oidc], extraVolumes: [volume], resources: { limits: { cpu: 1, memory: '1Gi' } } }],
      ['apiServer', { audit: { rules: [{ level: 'Metadata' }] } }],
      ['etcdMembers', 3],
      ['storageSize', '5Gi'],
      ['storageSize', ''],
      ['storageClass', ''],
      ['imageRegistry', ''],
      ['imageRegistry', 'mirror.test:5000/k8s'],
      ['workerCapacity', { cpu: 2, memory: '4Gi' }],
      ['quota', { hard: { pods: 0, 'requests.cpu': '500m' } }],
      ['pods', { serviceAccounts: Array.from({ length: 256 }, (_, index) => ({ ...account, name: `a${index}` })) }],
      ['backups', { schedule: '@daily', storage, volumes: { enabled: false } }],
      ['scheduler', { extraVolumes: [{ name: 'a', mountPath: '/a', secret: { secretName: 'a' } }] }],
      ['allowedAnnotations', []],
      ['etcdQuota', ''],
      ['etcdQuota', 20_000_000],
      ['etcdStorageType', ''],
      ['etcdStorageAdoptExistingClaim', false],
      ['workloadNamespace', ''],
    ])('%s: row %# is accepted', async (name, value) => {
      const cluster = clusterWith(name, value);
      await submit(cluster);
      expect(validate(JSON.stringify(cluster))).toEqual({ diagnostics: [], checked: 1, skipped: [] });
    });
  });
}
