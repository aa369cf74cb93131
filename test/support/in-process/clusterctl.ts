import { join } from 'node:path';
import { PROVIDER_VERSION, releaseFiles, writeRepository } from '../../../src/cli/install/repository.js';
import { applyAll } from './cluster-api.js';
import { type Host, ROOT } from './host.js';

const GROUP = 'clusterctl.cluster.x-k8s.io';

const INVENTORY = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `providers.${GROUP}` },
  spec: {
    group: GROUP,
    scope: 'Namespaced',
    names: { kind: 'Provider', plural: 'providers' },
    versions: [
      {
        name: 'v1alpha3',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

const ENTRY = {
  apiVersion: `${GROUP}/v1alpha3`,
  kind: 'Provider',
  metadata: { namespace: 'capn-system', name: 'infrastructure-nested' },
  providerName: 'nested',
  type: 'InfrastructureProvider',
  version: PROVIDER_VERSION,
};

/** Gives clusterctl the release as a repository, and the record that `clusterctl init` leaves, so that it finds the flavors. */
export async function offerToClusterctl({ server }: Host): Promise<void> {
  process.env.XDG_CONFIG_HOME = join(server.folder, 'config');
  writeRepository(join(process.env.XDG_CONFIG_HOME, 'cluster-api'), releaseFiles(ROOT, 'example.com/capn:test'));
  await applyAll(server, [INVENTORY]);
  await applyAll(server, [ENTRY]);
}
