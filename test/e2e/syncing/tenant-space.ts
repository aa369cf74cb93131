import { expect } from '@jest/globals';
import { DEPLOYMENTS, NODES } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { read } from '../../support/host.js';
import type { Tenant } from '../../support/tenant.js';
import { PATIENCE } from '../workloads/network.js';
import type { Space } from '../workloads/space.js';
import { createTarget } from '../workloads/target.js';

export function spaceIn({ name, client, kubeconfig }: Tenant): Promise<Space> {
  return createTarget({ name, client, kubeconfig, domain: 'cluster.local' }).namespace();
}

export function untilNodes({ client }: Tenant, names: () => Promise<(string | undefined)[]> | string[]): Promise<void> {
  return eventually(async () => {
    const shown = (await client.list(NODES)).map(({ metadata }) => metadata.name);
    expect(new Set(shown)).toEqual(new Set(await names()));
  }, PATIENCE);
}

export function untilDnsRuns({ client }: Tenant): Promise<void> {
  return eventually(async () => {
    const { status } = await read(DEPLOYMENTS, { namespace: 'kube-system', name: 'coredns' }, client);
    expect(status).toMatchObject({ replicas: 1, availableReplicas: 1 });
  }, PATIENCE);
}

export const onNode = (name: string) => ({ nodeSelector: { 'kubernetes.io/hostname': name } });
