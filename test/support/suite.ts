import { afterAll } from '@jest/globals';
import { createNamespace, deleteNamespace, host } from './host.js';
import { removeRelay } from './relay.js';
import { closeTenants } from './tenant.js';

/**
 * Call it once in a test file, after the file's own `afterAll`s. It returns a maker of fresh namespaces,
 * and at the end deletes them and closes every client.
 */
export function useLab(prefix: string): () => Promise<string> {
  const namespaces: string[] = [];
  afterAll(async () => {
    try {
      await Promise.all([...namespaces.map(deleteNamespace), removeRelay()]);
    } finally {
      closeTenants();
      host.close();
    }
  });
  return async () => {
    const namespace = await createNamespace(prefix);
    namespaces.push(namespace);
    return namespace;
  };
}
