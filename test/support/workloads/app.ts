import { expect } from '@jest/globals';
import { CLAIMS, PODS } from '../../../src/kube/resources.js';
import { eventually } from '../eventually.js';
import { isReady, read } from '../host.js';
import type { Tenant } from '../tenant.js';
import { claimSpec, keepingData, podSpec } from './manifests.js';

/** Runs a pod in `default` that keeps its data on a claim of the same name. */
export async function addApp({ client }: Tenant, name: string): Promise<void> {
  const metadata = { namespace: 'default', name };
  await client.create(CLAIMS, { metadata, spec: claimSpec() });
  await client.create(PODS, { metadata, spec: podSpec(keepingData(name)) });
  await eventually(async () => expect(isReady(await read(PODS, metadata, client))).toBe(true), 120);
  await eventually(async () => expect((await read(CLAIMS, metadata, client)).status?.phase).toBe('Bound'));
}
