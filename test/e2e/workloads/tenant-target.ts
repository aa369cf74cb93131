import { afterAll, beforeAll } from '@jest/globals';
import { useLab } from '../../support/suite.js';
import { createReachableTenant } from '../../support/tenant.js';
import { createTarget, type Target } from '../../support/workloads/target.js';

/** One tenant for all the tests of a file. */
export function useTenant(name: string, { workers, domain }: { workers: number; domain: string }): () => Target {
  let target: Target | undefined;
  afterAll(async () => target?.cleanUp());
  const namespace = useLab('workloads');
  beforeAll(async () => {
    const options = { namespace: await namespace(), name, workers, variables: { SERVICE_DOMAIN: domain } };
    const { client, kubeconfig } = await createReachableTenant(options);
    target = createTarget({ name, client, kubeconfig, domain });
  });
  return () => {
    if (!target) throw new Error(`tenant ${name} did not start`);
    return target;
  };
}
