import { componentLabels } from '../../api/labels.js';
import { API_PORT, secretName, serverUrl } from '../../api/names.js';
import { Client } from '../../kube/client.js';
import { sleep } from '../../kube/clock.js';
import { hasCode, messageOf } from '../../kube/errors.js';
import { newestFirst, secretText } from '../../kube/objects.js';
import { type Pod, PODS, SECRETS } from '../../kube/resources.js';
import { isPodReady } from '../../kube/workloads.js';
import type { KeyPair } from '../../pki/certificate.js';
import { embeddedCa, embeddedClient, readKubeconfigClient, readKubeconfigServer } from '../../pki/kubeconfig.js';
import { AgentTransport } from '../host/agent-transport.js';
import { ClientConfig } from '../host/client-config.js';
import { FIELD_MANAGER, type Host } from '../host/host.js';
import { claimOfCluster } from './claims.js';
import type { TenantName } from './find.js';
import { forwardPort } from './port-forward.js';
import { holdsRequests, wakeIfAsleep } from './requests.js';

export interface Login {
  readonly server: string;
  readonly caCert: string;
  readonly identity: KeyPair;
}

/** A connection to a tenant's API from this machine, which has just answered with TLS verified. */
export interface TenantConnection extends Login {
  readonly forwarded: boolean;
  readonly client: Client;
  readonly close: () => void;
}

export interface ForwardOptions {
  readonly port?: number;
  /** Called when a forwarded connection fails later on. */
  readonly onFailure?: (cause: string) => void;
}

const EXPOSED_TIMEOUT_MILLISECONDS = 4000;
const POD_TIMEOUT_MILLISECONDS = 25_000;
const WAKE_TIMEOUT_MILLISECONDS = 120_000;

/** What one of the tenant's kubeconfig Secrets says, or undefined if there is no such Secret. */
export async function readLogin(
  { client }: Host,
  { namespace, name }: TenantName,
  purpose: 'kubeconfig' | 'kubeconfig-external',
): Promise<Login | undefined> {
  const secret = await client.get(SECRETS, { namespace, name: secretName(name, purpose) });
  if (!secret) return undefined;
  const text = secretText(secret, 'value');
  const [server, identity] = [readKubeconfigServer(text), readKubeconfigClient(text)];
  if (!server || !identity)
    throw new Error(
      `Secret ${secret.metadata.name} does not hold a usable kubeconfig: delete it, and the manager writes it again`,
    );
  return { ...server, identity };
}

function clientFor({ server, caCert, identity }: Login, timeoutMilliseconds?: number): Client {
  const config = new ClientConfig({ cluster: { server, ...embeddedCa(caCert) }, user: embeddedClient(identity) });
  return new Client(new AgentTransport(config, timeoutMilliseconds), FIELD_MANAGER);
}

/** `/api` is not open to anonymous users, so this also tries the client certificate. */
async function tryLogin(login: Login, timeoutMilliseconds?: number): Promise<void> {
  const client = clientFor(login, timeoutMilliseconds);
  await client.text('/api').finally(() => client.close());
}

export async function openExposed(login: Login): Promise<TenantConnection> {
  await tryLogin(login, EXPOSED_TIMEOUT_MILLISECONDS).catch((error: unknown) => {
    throw new Error(`${login.server} cannot be used from here: ${messageOf(error).replace('cannot get /api: ', '')}`);
  });
  const client = clientFor(login);
  return { ...login, forwarded: false, client, close: () => client.close() };
}

/** Newest first. A claim's holder may not list pods, and learns their names from the claim. */
export async function readyApiServers(host: Host, { namespace, name }: TenantName): Promise<Pod[]> {
  try {
    const pods = await host.client.list(PODS, { namespace, labelSelector: componentLabels(name, 'apiserver') });
    return newestFirst(pods.filter(isPodReady));
  } catch (error) {
    const claim = hasCode(error, 403) ? await claimOfCluster(host, { namespace, name }) : undefined;
    if (!claim) throw error;
    return (claim.status?.apiServerPods ?? []).map((pod) => ({ metadata: { namespace, name: pod } }));
  }
}

/** Waits for one, so that a client sees a restart of the API server, or a sleep, as a slow connection. */
async function awaitApiServer(host: Host, tenant: TenantName, signal: AbortSignal): Promise<Pod['metadata']> {
  let deadline = performance.now() + POD_TIMEOUT_MILLISECONDS;
  let slept: boolean | undefined;
  while (performance.now() < deadline && !signal.aborted) {
    // In a rollout, the newest is the one that stays.
    const [newest] = await readyApiServers(host, tenant);
    if (newest && !(slept && (await holdsRequests(host, tenant)))) return newest.metadata;
    if (slept === undefined) {
      slept = await wakeIfAsleep(host, tenant);
      if (slept) deadline = performance.now() + WAKE_TIMEOUT_MILLISECONDS;
    }
    await sleep(500, signal);
  }
  throw new Error('no API server pod is ready');
}

export async function openForwarded(
  host: Host,
  tenant: TenantName,
  inside: Login,
  { port, onFailure }: ForwardOptions = {},
): Promise<TenantConnection> {
  let isOpen = false;
  let firstFailure: string | undefined;
  const forward = await forwardPort({
    config: host.config,
    choosePod: (signal) => awaitApiServer(host, tenant, signal),
    remotePort: API_PORT,
    localPort: port,
    onFailure: (cause) => {
      firstFailure ??= cause.replace(/.*response: 403/, 'the host does not let you get and create pods/portforward');
      if (isOpen) onFailure?.(cause);
    },
  });
  const login = { ...inside, server: serverUrl('127.0.0.1', forward.port) };
  try {
    await tryLogin(login, WAKE_TIMEOUT_MILLISECONDS + POD_TIMEOUT_MILLISECONDS);
  } catch (error) {
    forward.close();
    throw firstFailure ? new Error(`cannot forward a port to the API server: ${firstFailure}`) : error;
  }
  isOpen = true;
  const client = clientFor(login);
  const close = (): void => {
    client.close();
    forward.close();
  };
  return { ...login, forwarded: true, client, close };
}
