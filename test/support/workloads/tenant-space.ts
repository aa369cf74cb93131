import { expect } from '@jest/globals';
import { DEPLOYMENTS, NODES } from '../../../src/kube/resources.js';
import { eventually } from '../eventually.js';
import { read } from '../host.js';
import type { Tenant } from '../tenant.js';
import { WAIT_SECONDS } from './network.js';
import type { Space } from './space.js';
import { createTarget } from './target.js';

export function spaceIn({ name, client, kubeconfig }: Tenant): Promise<Space> {
  return createTarget({ name, client, kubeconfig, domain: 'cluster.local' }).namespace();
}

export function untilNodes({ client }: Tenant, names: () => Promise<(string | undefined)[]> | string[]): Promise<void> {
  return eventually(async () => {
    const shown = (await client.list(NODES)).map(({ metadata }) => metadata.name);
    expect(new Set(shown)).toEqual(new Set(await names()));
  }, WAIT_SECONDS);
}

export function untilDnsRuns({ client }: Tenant): Promise<void> {
  return eventually(async () => {
    const { status } = await read(DEPLOYMENTS, { namespace: 'kube-system', name: 'coredns' }, client);
    expect(status).toMatchObject({ replicas: 1, availableReplicas: 1 });
  }, WAIT_SECONDS);
}

export const onNode = (name: string) => ({ nodeSelector: { 'kubernetes.io/hostname': name } });
