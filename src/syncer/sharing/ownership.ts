import { Gauge, type Registry } from 'prom-client';
import { DOMAIN } from '../../api/labels.js';
import { microTimestamp } from '../../kube/clock.js';
import { digest } from '../../kube/digest.js';
import type { Informer } from '../../kube/informer.js';
import { controllerReference } from '../../kube/objects.js';
import { type Lease, LEASES, type Secret, SECRETS } from '../../kube/resources.js';
import { actionOf, type ReplicaAction } from './assignment.js';
import { membersIn, type ReplicaOptions } from './members.js';
import type { CacheVersions } from './takeover.js';

const SUCCESSOR_ANNOTATION = `${DOMAIN}/successor`;
const VERSIONS_ANNOTATION = `${DOMAIN}/versions`;

/** Which tenants are this replica's. Each write is made over the Lease that the action was read from, or conflicts. */
export interface Ownership {
  actionFor(id: string): ReplicaAction;
  /** Before a sync starts, even under a Lease that is ours already. Gives what a predecessor left, if one did. */
  claim(handover: Secret): Promise<CacheVersions | undefined>;
  requestTakeover(id: string): Promise<void>;
  /** Stops the sync with `stop`, and names the successor as the holder. */
  transfer(id: string, stop: () => Promise<CacheVersions | undefined>): Promise<void>;
  /** The listener gets the ID of the tenant that changed, or none if any may have. */
  onChange(listener: (id?: string) => void): void;
}

/** For a syncer that runs without leader election. */
export const SOLE_OWNERSHIP: Ownership = {
  actionFor: () => 'hold',
  claim: () => Promise.resolve(undefined),
  requestTakeover: () => Promise.resolve(),
  transfer: () => Promise.resolve(),
  onChange: () => undefined,
};

export function leaseOwnership({ host, namespace, self, now }: ReplicaOptions, leases: Informer<Lease>): Ownership {
  const began = microTimestamp(now());
  const leaseOf = (id: string): Lease | undefined => leases.get({ namespace, name: id });
  const successorIn = (lease: Lease | undefined): string | undefined =>
    lease?.metadata.annotations?.[SUCCESSOR_ANNOTATION];
  const write = async (lease: Lease, annotations: Record<string, string>, spec = lease.spec): Promise<void> => {
    const wanted = { metadata: { ...lease.metadata, annotations }, spec };
    leases.remember(await (lease.metadata.uid ? host.replace(LEASES, wanted) : host.create(LEASES, wanted)));
  };
  return {
    actionFor: (id) => {
      const lease = leaseOf(id);
      return actionOf(self, id, membersIn(leases), {
        holder: lease?.spec?.holderIdentity,
        successor: successorIn(lease),
      });
    },
    claim: async (handover) => {
      const { name } = handover.metadata;
      const lease = leaseOf(name);
      const left = lease?.spec?.holderIdentity === self ? lease.metadata.annotations?.[VERSIONS_ANNOTATION] : undefined;
      const metadata = {
        ...lease?.metadata,
        namespace,
        name,
        ownerReferences: [controllerReference(SECRETS, handover)],
      };
      const renewTime = microTimestamp(now());
      // The manager reads from this how long the tenant has been this process's. An earlier one had the same name.
      const held = lease?.spec?.holderIdentity === self ? lease.spec.acquireTime : undefined;
      const acquireTime = held && held >= began ? held : renewTime;
      await write({ metadata }, {}, { holderIdentity: self, acquireTime, renewTime });
      return left ? (JSON.parse(left) as CacheVersions) : undefined;
    },
    requestTakeover: async (id) => {
      const lease = leaseOf(id);
      if (lease && successorIn(lease) !== self) await write(lease, { [SUCCESSOR_ANNOTATION]: self });
    },
    transfer: async (id, stop) => {
      const lease = leaseOf(id);
      const versions = await stop();
      if (lease)
        await write(lease, versions ? { [VERSIONS_ANNOTATION]: JSON.stringify(versions) } : {}, {
          holderIdentity: successorIn(lease),
        });
    },
    onChange: (listener) => {
      let members = digest(membersIn(leases));
      leases.onChange(({ metadata }) => {
        const before = members;
        members = digest(membersIn(leases));
        listener(members === before ? metadata.name : undefined);
      });
    },
  };
}

export function addTenantsGauge(registry: Registry): Gauge {
  return new Gauge({
    name: 'capn_syncer_tenants',
    help: 'The tenants that this replica of the syncer is in charge of.',
    registers: [registry],
  });
}
