import { isIPv6 } from 'node:net';
import { Progress } from '../../../api/conditions.js';
import { MIRRORED_LABEL, OUR_SLICE_LABELS, SERVICE_NAME_LABEL } from '../../../api/labels.js';
import {
  API_PORT,
  asleepSliceName,
  handoverNamespace,
  loadBalancerName,
  serverUrl,
  tenantId,
} from '../../../api/names.js';
import { covers } from '../../../kube/covers.js';
import { digest } from '../../../kube/digest.js';
import { acceptsConnection } from '../../../kube/endpoint.js';
import { encodeSecretData } from '../../../kube/objects.js';
import { resourcePath } from '../../../kube/paths.js';
import * as core from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import type { KeyPair } from '../../../pki/certificate.js';
import * as protocol from '../../../protocol/activator.js';
import { activatorsOf } from '../../caches.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { FRONT_PROXY_PROFILE } from '../../identities.js';
import { ensureOwned, type Owner, removeOwned } from '../../owned.js';
import { keepOrIssue } from '../../renewal.js';
import { pairIn, type TenantApi, withTenant } from '../../tenant.js';
import { API_SERVER } from '../components/api-server.js';
import { certificatesName } from '../components/definition.js';
import { cachedBalancer } from '../exposure/load-balancer.js';
import type { BaseScope } from '../scope.js';

// Its holder can act as any user, so it does not long outlast the sleep.
const FRONT_PROXY_SECONDS = 24 * 3600;

const idOf = ({ namespace, cluster }: Owner): string => tenantId(namespace, cluster);

export const findActivator = ({ caches }: Context, owner: Owner): core.Secret | undefined =>
  activatorsOf(caches, idOf(owner))[0];

export const readyGateways = ({ caches }: Context): core.Pod[] => caches.gateways.list().filter(isPodReady);

/** Keeps what Cluster API will ask for, while the API still answers. Of the Nodes, it cares only for those that can be Machines. */
export async function recordResponses(
  context: Context,
  api: TenantApi,
  activator: core.Secret,
  extraData: Record<string, string>,
): Promise<void> {
  const ownNodes = resourcePath(core.NODES, {}, { labelSelector: `!${MIRRORED_LABEL}` });
  const answers = await withTenant(context, api, (tenant) =>
    Promise.all(
      [...protocol.RECORDED_PATHS, protocol.VERSION_PATH].map(
        async (path) => [path, await tenant.text(path === protocol.NODES_PATH ? ownNodes : path)] as const,
      ),
    ),
  );
  const data = { ...protocol.recordingData(Object.fromEntries(answers)), ...encodeSecretData(extraData) };
  context.caches.activators.remember(await context.host.patch(core.SECRETS, activator.metadata, { data }));
}

/** If two tenants pick the same port at once, the API lets only one of them have its name. */
function freeName({ caches }: Context, namespace: string, id: string): string {
  const start = Number.parseInt(digest(id, 8), 16);
  for (let step = 0; step < protocol.ACTIVATOR_PORTS.count; step++) {
    const name = protocol.activatorName(
      protocol.ACTIVATOR_PORTS.first + ((start + step) % protocol.ACTIVATOR_PORTS.count),
    );
    if (!caches.activators.get({ namespace, name })) return name;
  }
  throw new Error(`Too many tenants are asleep (limit ${protocol.ACTIVATOR_PORTS.count}): wake or delete one`);
}

export async function ensureActivator(scope: BaseScope, service: core.Service, proxy: KeyPair): Promise<core.Secret> {
  const { context, desired: owner } = scope;
  const { host, caches, settings } = context;
  const certificates = caches.secrets.get({
    namespace: owner.namespace,
    name: certificatesName(owner.cluster, API_SERVER),
  });
  const live = findActivator(context, owner);
  const current = live && pairIn(live, protocol.FRONT_PROXY_STEM);
  const { cert, key } = keepOrIssue(current, proxy, FRONT_PROXY_PROFILE, context.now(), FRONT_PROXY_SECONDS);
  const data = {
    ...Object.fromEntries(
      Object.entries(certificates?.data ?? {}).filter(([name]) =>
        protocol.ACTIVATOR_TLS_KEYS.some((one) => one === name),
      ),
    ),
    ...encodeSecretData({
      [`${protocol.FRONT_PROXY_STEM}.crt`]: cert,
      [`${protocol.FRONT_PROXY_STEM}.key`]: key,
      [protocol.SERVER_KEY]: serverUrl(service.spec?.clusterIP ?? '', API_PORT),
      [protocol.SERVES_WORKLOADS_KEY]: String(!owner.spec.sleep?.stopWorkloads),
    }),
  };
  if (live)
    return covers(live.data, data)
      ? live
      : caches.activators.remember(await host.patch(core.SECRETS, live.metadata, { data }));
  const namespace = handoverNamespace(settings.providerNamespace);
  const metadata = {
    namespace,
    name: freeName(context, namespace, idOf(owner)),
    labels: { [protocol.ACTIVATOR_LABEL]: idOf(owner) },
  };
  return caches.activators.remember(await host.create(core.SECRETS, { metadata, data }));
}

export async function isListening(context: Context, port: number): Promise<boolean> {
  const answers = await Promise.all(readyGateways(context).map(({ status }) => acceptsConnection(status?.podIP, port)));
  return answers.length > 0 && answers.every(Boolean);
}

/** Unless the gateways listen on its activator's port, a sleeping tenant could not be woken by a request. */
export async function requireListening(context: Context, activator: core.Secret): Promise<void> {
  const port = protocol.portOf(activator);
  if (await isListening(context, port)) return;
  throw new NotReadyError(Progress.WaitingForGateway, `Waiting for the syncer's pods to answer on port ${port}`);
}

// Some ingress controllers take a missing `serving` for false.
const READY = { ready: true, serving: true, terminating: false };

export function gatewayEndpoints(
  service: core.Service,
  gateways: readonly core.Pod[],
): Pick<core.EndpointSlice, 'addressType' | 'endpoints'> {
  const isSix = isIPv6(service.spec?.clusterIP ?? '');
  const endpoints = gateways.flatMap(({ spec, status }) =>
    (status?.podIPs ?? [])
      .filter(({ ip }) => isIPv6(ip) === isSix)
      .map(({ ip }) => ({ addresses: [ip], nodeName: spec?.nodeName, conditions: READY })),
  );
  return {
    addressType: isSix ? 'IPv6' : 'IPv4',
    endpoints: endpoints.sort((a, b) => (String(a.addresses) < String(b.addresses) ? -1 : 1)),
  };
}

/** Adds the gateways to the API server's Service. That keeps its selector, and so finds a new API server by itself. */
function activatorSlice(
  name: string,
  service: core.Service,
  gateways: readonly core.Pod[],
  port: number,
): core.EndpointSlice {
  return {
    metadata: {
      name,
      labels: { ...OUR_SLICE_LABELS, [SERVICE_NAME_LABEL]: service.metadata.name },
    },
    ...gatewayEndpoints(service, gateways),
    ports: service.spec?.ports?.map(({ name }) => ({ name, port, protocol: 'TCP' })),
  };
}

export async function routeToActivator(scope: BaseScope, service: core.Service, activator: core.Secret): Promise<void> {
  const { context, desired } = scope;
  const { activatorSlices } = context.caches;
  const route = (name: string, from: core.Service): Promise<unknown> =>
    ensureOwned(
      context,
      desired,
      activatorSlices,
      activatorSlice(name, from, readyGateways(context), protocol.portOf(activator)),
    );
  await route(asleepSliceName(desired.cluster), service);
  const balancer = cachedBalancer(context.caches, scope.cluster.metadata);
  if (balancer) await route(loadBalancerName(desired.cluster), balancer);
}

/** New connections then reach the API server itself. Those at the activator are still held. */
export async function routePastActivator(context: Context, owner: Owner): Promise<void> {
  for (const name of [asleepSliceName(owner.cluster), loadBalancerName(owner.cluster)]) {
    const slice = context.caches.activatorSlices.get({ namespace: owner.namespace, name });
    await removeOwned(context, owner, core.ENDPOINT_SLICES, slice);
  }
}

/** The gateway takes the Secret's end as its sign to forward the held requests, so that goes last. */
export async function removeActivator(context: Context, owner: Owner): Promise<void> {
  const { host, caches } = context;
  await routePastActivator(context, owner);
  for (const activator of activatorsOf(caches, idOf(owner))) await host.delete(core.SECRETS, activator);
}

/** For a deletion, which reads no cache. */
export function listActivators({ host, settings }: Context, owner: Owner): Promise<core.Secret[]> {
  const namespace = handoverNamespace(settings.providerNamespace);
  return host.list(core.SECRETS, { namespace, labelSelector: { [protocol.ACTIVATOR_LABEL]: idOf(owner) } });
}
