import { APP_LABEL, TENANT_LABEL } from '../../api/labels.js';
import { GATEWAY_PORT, serviceHost, SYNCER_NAME } from '../../api/names.js';
import { sleep } from '../../kube/clock.js';
import { digest } from '../../kube/digest.js';
import { isConflict, messageOf } from '../../kube/errors.js';
import { secretText } from '../../kube/objects.js';
import { parseQuantity } from '../../kube/quantity.js';
import { type Service, SERVICES, type ServiceSpec } from '../../kube/resources.js';
import { reportName, SETTINGS_KEY, type TenantSettings } from '../../protocol/handover.js';
import {
  GATEWAY_KUBELET_PORTS,
  internalIps,
  type KubeletPortRequest,
  type KubeletPorts,
} from '../../protocol/kubelet-ports.js';
import { type Context, handoverName } from '../context.js';
import { applyChanged, uncached } from '../owned.js';
import type { ClusterScope } from './reconciler.js';

type KubeletPortSettings = Pick<TenantSettings, 'kubeletPorts' | 'kubeletPortLimit'>;

// Logs and exec move to a new port as soon as a Node shows it, and the host's DNS and proxies must know it by then.
const SPREAD_MILLISECONDS = 2000;

// The name holds the gateway's port, so no two tenants can have the same.
const NODE_PORT_PREFIX = 'capn-kubelet-';

function listServices({ host, settings }: Context, labelSelector: string): Promise<Service[]> {
  return host.list(SERVICES, { namespace: settings.providerNamespace, labelSelector });
}

export async function closeKubeletPorts(context: Context, id: string): Promise<void> {
  for (const service of await listServices(context, `${TENANT_LABEL}=${id}`))
    await context.host.delete(SERVICES, service);
}

async function freeGatewayPort(context: Context, id: string): Promise<number> {
  const taken = new Set((await listServices(context, TENANT_LABEL)).map(({ metadata }) => metadata.name));
  const { first, count } = GATEWAY_KUBELET_PORTS;
  const start = Number.parseInt(digest(id, 8), 16);
  for (let step = 0; step < count; step++) {
    const port = first + ((start + step) % count);
    if (!taken.has(NODE_PORT_PREFIX + port)) return port;
  }
  throw new Error(`Too many tenants have kubelet ports (limit ${count})`);
}

/** Returns the gateway's port, the node ports that lead to it, and the addresses at which the API server dials them. */
async function ensureServices(context: Context, id: string, count: number): Promise<[number, number[], string[]]> {
  const services = await listServices(context, `${TENANT_LABEL}=${id}`);
  const toGateway = (name: string, spec: ServiceSpec): Service => ({
    metadata: { namespace: context.settings.providerNamespace, name, labels: { [TENANT_LABEL]: id } },
    spec: {
      ...spec,
      selector: { [APP_LABEL]: SYNCER_NAME },
      ipFamilyPolicy: 'PreferDualStack',
      // Each syncer counts a Node's CPU time by itself, so a scraper must stay with one.
      sessionAffinity: 'ClientIP',
    },
  });

  const live = services.find(({ spec }) => spec?.type === 'NodePort');
  const gatewayPort = live
    ? Number(live.metadata.name.slice(NODE_PORT_PREFIX.length))
    : await freeGatewayPort(context, id);
  const ports = Array.from({ length: count }, (_, index) => ({
    name: `node-${index}`,
    port: index + 1,
    targetPort: gatewayPort,
  }));
  const wanted = toGateway(NODE_PORT_PREFIX + gatewayPort, { type: 'NodePort', ports });
  // An apply would take the name from a tenant that has just picked it too.
  const own =
    live ?? (await context.host.create(SERVICES, { ...wanted, spec: { ...wanted.spec, ports: ports.slice(0, 1) } }));
  const { spec } = await applyChanged(context, uncached(SERVICES), own, wanted);
  const nodePorts = ports.flatMap(({ name }) => spec?.ports?.find((one) => one.name === name)?.nodePort ?? []);

  const before = services.find(({ metadata }) => metadata.name === id);
  const same = nodePorts.map((port) => ({ name: `port-${port}`, port, targetPort: GATEWAY_PORT }));
  const forApiServer = await applyChanged(context, uncached(SERVICES), before, toGateway(id, { ports: same }));
  if (forApiServer !== before) await sleep(SPREAD_MILLISECONDS);
  return [gatewayPort, nodePorts, forApiServer.spec?.clusterIPs ?? []];
}

/** Opens the node ports that the syncer has asked for, as far as the tenant's Machines and its quota justify them. */
async function openKubeletPorts(
  scope: ClusterScope,
  machines: number,
  current: KubeletPorts | undefined,
): Promise<KubeletPortSettings> {
  const { context, id, grant } = scope;
  const { caches, settings } = context;
  const asked: Partial<KubeletPortRequest> =
    caches.reports.get(handoverName(context, reportName(id, 'kubelets')))?.data ?? {};
  // The mirrored Nodes all have different addresses.
  const needed = Math.min(Math.trunc(Number(asked.kubeletPorts)) || 0, machines + 1);
  const quota = grant.quota['services.nodeports'];
  const limit = quota === undefined ? needed : Math.floor(parseQuantity(quota));
  const kubeletPortLimit = needed > limit ? limit : undefined;
  const count = Math.max(0, Math.min(needed, limit));
  // A port is closed a reconcile after it was withdrawn, when no Node shows it and no policy allows it any more.
  const kept = Math.max(count, current?.nodePorts.length ?? 0);
  if (kept === 0) {
    if (current) await sleep(SPREAD_MILLISECONDS).then(() => closeKubeletPorts(context, id));
    return { kubeletPortLimit };
  }
  const [gatewayPort, open, clusterIPs] = await ensureServices(context, id, kept);
  const nodePorts = open.slice(0, count);
  // An address stays while the host has it, or each Node that came or went would rewrite the tenant's policies.
  const wanted = new Set([...(asked.addresses?.split(',') ?? []), ...(current?.addresses ?? [])]);
  const addresses = [...new Set(caches.nodes.list().flatMap(internalIps))].filter((one) => wanted.has(one)).sort();
  const { providerNamespace: gatewayNamespace } = settings;
  const host = serviceHost(id, gatewayNamespace);
  return { kubeletPorts: { nodePorts, addresses, gatewayPort, gatewayNamespace, host, clusterIPs }, kubeletPortLimit };
}

/** A host that has no node port to give must not hold up the hand-over, which renews certificates and adds Machines. */
export async function ensureKubeletPorts(scope: ClusterScope, machines: number): Promise<KubeletPortSettings> {
  const { context, id, object } = scope;
  const handedOver = secretText(context.caches.handovers.get(handoverName(context, id)), SETTINGS_KEY);
  const { kubeletPorts, kubeletPortLimit } = JSON.parse(handedOver || '{}') as KubeletPortSettings;
  try {
    return await openKubeletPorts(scope, machines, kubeletPorts);
  } catch (error) {
    if (isConflict(error)) throw error;
    const message = `The tenant's pods cannot scrape all of its Nodes, because no node port could be opened: ${messageOf(error)}`;
    await context.record(object, { type: 'Warning', reason: 'KubeletPortsUnavailable', message });
    return { kubeletPorts, kubeletPortLimit };
  }
}
