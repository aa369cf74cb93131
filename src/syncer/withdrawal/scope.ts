import type { Client } from '../../kube/client.js';
import type { KubeObject, Resource } from '../../kube/objects.js';
import type { Node } from '../../kube/resources.js';
import type { TenantSettings } from '../../protocol/handover.js';
import { revokedAnnotations } from '../annotations/passed.js';
import { type HostScope, listedIn } from '../naming.js';

/** All that a withdrawal may use. It has no client for the tenant, and the one for the host is not rate-limited. */
export interface WithdrawalScope {
  readonly host: Client;
  readonly hostScope: HostScope;
  readonly settings: TenantSettings;
  readonly hostNodes: () => readonly Node[];
}

/** Runs `act` on each of the tenant's objects of a kind on the host. One that fails does not hold up the others. */
export async function forEachOnHost<T extends KubeObject>(
  { host, hostScope }: WithdrawalScope,
  kind: Resource<T>,
  act: (object: T) => unknown,
): Promise<void> {
  let failure: unknown;
  for await (const { items } of host.pages(kind, listedIn(hostScope))) {
    for (const object of items) {
      try {
        await act(object);
      } catch (error) {
        failure ??= error;
      }
    }
  }
  if (failure) throw failure;
}

/** For a kind whose host objects must outlast a right: takes off them the annotations that are no longer allowed. */
export function removeRevokedAnnotations(scope: WithdrawalScope, kind: Resource): Promise<void> {
  return forEachOnHost(scope, kind, async (object) => {
    const { annotations = {} } = object.metadata;
    const revoked = revokedAnnotations(object, scope.settings).filter((key) => key in annotations);
    if (revoked.length === 0) return;
    const removals = Object.fromEntries(revoked.map((key) => [key, null]));
    await scope.host.patch(kind, object.metadata, { metadata: { annotations: removals } });
  });
}
