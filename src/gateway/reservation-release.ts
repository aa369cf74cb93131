import type { Client } from '../kube/client.js';
import { sleep } from '../kube/clock.js';
import { ifFound } from '../kube/errors.js';
import type { KubeObject, ObjectName } from '../kube/objects.js';
import { resource, type Service, SERVICES } from '../kube/resources.js';
import {
  isReservation,
  LONGEST_REQUEST_MILLISECONDS,
  reservedAt,
  showsAnyOf,
} from '../syncer/kinds/services/reservation.js';

// An API server does not tell a webhook how a request ended, so the tenant is asked.

const FIRST_MILLISECONDS = 1500;
const AGAIN_MILLISECONDS = 500;

const IP_ADDRESSES = resource<KubeObject>('networking.k8s.io/v1', 'IPAddress', 'ipaddresses');

export async function isWanted(tenant: Client, origin: ObjectName, reserved: Service): Promise<boolean> {
  // From Kubernetes 1.33, this exists while the tenant's own validating webhooks take their time.
  if (await ifFound(tenant.get(IP_ADDRESSES, { name: reserved.spec?.clusterIP ?? '' }))) return true;
  return showsAnyOf((await tenant.get(SERVICES, origin))?.spec, reserved);
}

/** Deletes a reservation if its request has failed. It ends when the syncer or a later request has taken it over. */
export async function releaseIfRefused(
  host: Client,
  reserved: Service,
  isStillWanted: (reserved: Service) => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  let pause = FIRST_MILLISECONDS;
  for (let waited = 0; waited < LONGEST_REQUEST_MILLISECONDS; pause = Math.max(AGAIN_MILLISECONDS, waited / 4)) {
    await sleep(pause, signal);
    waited += pause;
    const live = signal.aborted ? undefined : await host.get(SERVICES, reserved.metadata);
    if (!live || !isReservation(live) || reservedAt(live) !== reservedAt(reserved)) return;
    if (!(await isStillWanted(live))) return host.delete(SERVICES, live, { ifUnchanged: true });
  }
}
