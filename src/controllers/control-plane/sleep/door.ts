import { type Obstacle, Progress } from '../../../api/conditions.js';
import {
  DOOR_LABEL,
  DOOR_PORTS,
  DOOR_TLS_KEYS,
  doorName,
  NODES_PATH,
  portOf,
  RECORDED_PATHS,
  recordingData,
} from '../../../api/door.js';
import { MIRRORED_LABEL } from '../../../api/labels.js';
import { apiServerUrl, asleepSliceName, handoverNamespace, secretName, tenantId } from '../../../api/names.js';
import { covers } from '../../../kube/covers.js';
import { acceptsConnection } from '../../../kube/dial.js';
import { digest } from '../../../kube/digest.js';
import { labelSelector, resourcePath } from '../../../kube/paths.js';
import { isPodReady } from '../../../kube/pods.js';
import { ENDPOINT_SLICES, NODES, type Pod, SECRETS, type Secret, type Service } from '../../../kube/resources.js';
import type { KeyPair } from '../../../pki/certificate.js';
import { doorsOf } from '../../caches.js';
import type { Context } from '../../context.js';
import { ensureOwned, type Owner, removeOwned } from '../../owned.js';
import { withTenant } from '../../tenant.js';
import { doorSlice } from './door-slice.js';

const idOf = ({ namespace, cluster }: Owner): string => tenantId(namespace, cluster);

export const findDoor = ({ caches }: Context, owner: Owner): Secret | undefined => doorsOf(caches, idOf(owner))[0];

export const readyGateways = ({ caches }: Context): Pod[] => caches.gateways.list().filter(isPodReady);

/** Keeps what core will ask for, while the API still answers. Of the Nodes, it cares only for those that can be Machines. */
export async function record(
  context: Context,
  { namespace, cluster }: Owner,
  door: Secret,
  authority: KeyPair,
): Promise<void> {
  const ownNodes = resourcePath(NODES, {}, { labelSelector: `!${MIRRORED_LABEL}` });
  const answers = await withTenant(context, { server: apiServerUrl(cluster, namespace), authority }, (tenant) =>
    Promise.all(
      RECORDED_PATHS.map(async (path) => [path, await tenant.text(path === NODES_PATH ? ownNodes : path)] as const),
    ),
  );
  const data = recordingData(Object.fromEntries(answers));
  context.caches.doors.remember(await context.host.patch(SECRETS, door.metadata, { data }));
}

/** Two who pick the same port at once are told apart by the API, which lets only one of them have its name. */
function freeName({ caches }: Context, namespace: string, id: string): string {
  const start = Number.parseInt(digest(id, 8), 16);
  for (let step = 0; step < DOOR_PORTS.count; step++) {
    const name = doorName(DOOR_PORTS.first + ((start + step) % DOOR_PORTS.count));
    if (!caches.doors.get({ namespace, name })) return name;
  }
  throw new Error(`${DOOR_PORTS.count} tenants are asleep, which is the most`);
}

export async function ensureDoor(context: Context, owner: Owner): Promise<Secret> {
  const { host, caches, settings } = context;
  const certificates = caches.secrets.get({
    namespace: owner.namespace,
    name: secretName(owner.cluster, 'apiserver-certs'),
  });
  const data = Object.fromEntries(
    Object.entries(certificates?.data ?? {}).filter(([key]) => DOOR_TLS_KEYS.some((one) => one === key)),
  );
  const live = findDoor(context, owner);
  if (live)
    return covers(live.data, data) ? live : caches.doors.remember(await host.patch(SECRETS, live.metadata, { data }));
  const namespace = handoverNamespace(settings.providerNamespace);
  const metadata = {
    namespace,
    name: freeName(context, namespace, idOf(owner)),
    labels: { [DOOR_LABEL]: idOf(owner) },
  };
  return caches.doors.remember(await host.create(SECRETS, { metadata, data }));
}

/** Without a gateway at its door, a sleeping tenant could not be woken by a request. */
export async function doorObstacle(context: Context, door: Secret): Promise<Obstacle | undefined> {
  const port = portOf(door);
  const answers = await Promise.all(readyGateways(context).map(({ status }) => acceptsConnection(status?.podIP, port)));
  if (answers.length > 0 && answers.every(Boolean)) return undefined;
  return { reason: Progress.WaitingForGateway, message: `Waiting for the syncer's pods to answer on port ${port}` };
}

export async function leadToDoor(context: Context, owner: Owner, service: Service, door: Secret): Promise<void> {
  const slice = doorSlice(owner.cluster, service, readyGateways(context), portOf(door));
  await ensureOwned(context, owner, context.caches.doorSlices, slice);
}

/** The gateway takes the Secret's end as its sign to send the waiting clients back to the Service, so that goes last. */
export async function removeDoor(context: Context, owner: Owner): Promise<void> {
  const { host, caches } = context;
  const slice = caches.doorSlices.get({ namespace: owner.namespace, name: asleepSliceName(owner.cluster) });
  await removeOwned(context, owner, ENDPOINT_SLICES, slice);
  for (const door of doorsOf(caches, idOf(owner))) await host.delete(SECRETS, door);
}

/** For a deletion, which reads no cache. */
export function listDoors({ host, settings }: Context, owner: Owner): Promise<Secret[]> {
  const namespace = handoverNamespace(settings.providerNamespace);
  return host.list(SECRETS, { namespace, labelSelector: labelSelector({ [DOOR_LABEL]: idOf(owner) }) });
}
