import { expect, test } from '@jest/globals';
import { apiServerName } from '../../../src/api/names.js';
import type { Client } from '../../../src/kube/client.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';
import { untilOnHost } from '../../support/syncer.js';
import type { Manifest } from '../../support/tenant.js';
import { untilDnsRuns } from '../../support/workloads/tenant-space.js';
import { podSpec, serviceSpec } from '../../support/workloads/manifests.js';
import { untilAnswers } from '../../support/workloads/network.js';
import type { Neighbours } from './neighbours.js';

const ADD_ONS = Array.from({ length: 20 }, (_, index) => `add-on-${index}`);

/** Adds to a template Services that arrive the moment the API answers. */
export function includeAddOns(namespace: string, objects: Manifest[]): void {
  const services = ADD_ONS.map((name) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { namespace: 'default', name },
    spec: serviceSpec('add-on'),
  }));
  const metadata = { namespace, name: 'add-ons' };
  const spec = {
    clusterSelector: { matchLabels: { addOns: 'many' } },
    resources: [{ kind: 'ConfigMap', name: 'add-ons' }],
  };
  for (const object of objects) if (object.kind === 'Cluster') object.metadata.labels = { addOns: 'many' };
  objects.unshift(
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { all: JSON.stringify(services) } } as Manifest,
    { apiVersion: 'addons.cluster.x-k8s.io/v1beta2', kind: 'ClusterResourceSet', metadata, spec },
  );
}

export function addOns(given: () => Neighbours): void {
  test.concurrent("add-on Services all get working addresses, and take neither the API's nor DNS's", async () => {
    const { theirs: tenant, theirSpace: space } = given();
    await untilDnsRuns(tenant);
    await eventually(() =>
      tenant.client.apply(core.PODS, {
        metadata: { namespace: 'default', name: 'add-on', labels: { app: 'add-on' } },
        spec: podSpec(),
      }),
    );
    const addressOf = async (namespace: string, name: string, client: Client) =>
      (await read(core.SERVICES, { namespace, name }, client)).spec?.clusterIP;
    for (const name of ADD_ONS) {
      await eventually(async () => {
        const service = await read(core.SERVICES, { namespace: 'default', name }, tenant.client);
        expect(service.spec?.clusterIP).toBe((await untilOnHost(tenant, core.SERVICES, service)).spec?.clusterIP);
      });
      await untilAnswers(await addressOf('default', name, tenant.client), 80, 'add-on');
    }
    const api = await addressOf(tenant.namespace, apiServerName(tenant.name), host);
    expect(await addressOf('default', 'kubernetes', tenant.client)).toBe(api);
    for (const clusterIP of [
      api,
      await addressOf('kube-system', 'kube-dns', tenant.client),
      await addressOf('kube-system', 'kube-dns', host),
    ]) {
      await expect(space.create(core.SERVICES, 'thief', { spec: serviceSpec('thief', { clusterIP }) })).rejects.toThrow(
        /already allocated/,
      );
    }
  });
}
