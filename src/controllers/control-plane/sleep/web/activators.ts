import { randomInt } from 'node:crypto';
import { APPLIED_ANNOTATION } from '../../../../api/labels.js';
import { sleep } from '../../../../kube/clock.js';
import { digest } from '../../../../kube/digest.js';
import { controllerReference, encodeSecretData, secretText } from '../../../../kube/objects.js';
import {
  ENDPOINT_SLICES,
  type EndpointSlice,
  NETWORK_POLICIES,
  type Secret,
  SECRETS,
} from '../../../../kube/resources.js';
import * as protocol from '../../../../protocol/web-activator.js';
import { ofTenant } from '../../../caches.js';
import { type Context, handoverName } from '../../../context.js';
import { applyChanged, ensureApplied, removeIfPresent } from '../../../owned.js';
import { isListening, readyGateways } from '../activator.js';
import type { WebBackend } from './backends.js';
import { routingName, webPolicy, webSlice } from './objects.js';
import type { Purpose } from './plan.js';

// The keys of a web activator's Secret that only the manager reads.
const BACKEND_KEY = 'backend';
const CLOSE_AT_KEY = 'close-at';
const USED_KEY = 'used';

const LISTEN_MILLISECONDS = 3000;

export const standsFor = (activator: Secret, { key }: WebBackend): boolean =>
  secretText(activator, BACKEND_KEY) === key;

export const sliceOf = ({ caches }: Context, activator: Secret): EndpointSlice | undefined =>
  caches.webSlices.get({ namespace: secretText(activator, protocol.NAMESPACE_KEY), name: routingName(activator) });

/**
 * An ingress controller may still have a connection through one that has been used. If that port joined its Service again,
 * requests would take that connection to the pod, unseen and unheld.
 */
export const wasUsed = (activator: Secret): boolean => !!secretText(activator, USED_KEY);

export const markUsed = (context: Context, activator: Secret): Promise<void> =>
  setText(context, activator, USED_KEY, 'true');

/** At random, so that a port is seldom used again soon. If two pick the same, the API lets only one have its name. */
function freeName(context: Context): string {
  const { first, count } = protocol.WEB_ACTIVATOR_PORTS;
  const start = randomInt(count);
  for (let step = 0; step < count; step++) {
    const name = protocol.webActivatorName(first + ((start + step) % count));
    if (!context.caches.webActivators.get(handoverName(context, name))) return name;
  }
  throw new Error(`all ${count} of the syncer's ports for web traffic are taken by other tenants`);
}

export async function createActivator(context: Context, handover: Secret, backend: WebBackend): Promise<Secret> {
  const metadata = {
    ...handoverName(context, freeName(context)),
    labels: { [protocol.WEB_ACTIVATOR_LABEL]: handover.metadata.name },
    ownerReferences: [controllerReference(SECRETS, handover)],
  };
  const texts = { [BACKEND_KEY]: backend.key, [protocol.NAMESPACE_KEY]: backend.service.metadata.namespace ?? '' };
  const created = await context.host.create(SECRETS, { metadata, data: encodeSecretData(texts) });
  return context.caches.webActivators.remember(created);
}

/** A null removes the key. */
export async function setText(context: Context, activator: Secret, key: string, text: string | null): Promise<void> {
  if (secretText(activator, key) === (text ?? '')) return;
  const data = text === null ? { [key]: null } : encodeSecretData({ [key]: text });
  context.caches.webActivators.remember(await context.host.patch(SECRETS, activator.metadata, { data }));
}

async function awaitListening(context: Context, port: number): Promise<void> {
  const deadline = performance.now() + LISTEN_MILLISECONDS;
  while (!(await isListening(context, port))) {
    if (performance.now() > deadline) throw new Error(`the syncer's pods do not answer on port ${port}`);
    await sleep(100);
  }
}

/** Makes the activator an endpoint of its Service, once it can take a connection and pass it on. */
export async function route(context: Context, activator: Secret, backend: WebBackend, purpose: Purpose): Promise<void> {
  const live = sliceOf(context, activator);
  const slice = webSlice(activator, backend, purpose, readyGateways(context));
  const policy = webPolicy(activator, backend, context.settings.providerNamespace);
  const version = digest([slice, policy]);
  await setText(context, activator, CLOSE_AT_KEY, null);
  await setText(context, activator, protocol.TLS_PROTOCOL_KEY, (purpose === 'hold' && backend.tlsProtocol) || null);
  if (!live) await awaitListening(context, protocol.webPortOf(activator));
  if (live?.metadata.annotations?.[APPLIED_ANNOTATION] !== version)
    await ensureApplied(context, NETWORK_POLICIES, policy);
  await applyChanged(context, context.caches.webSlices, live, slice, version);
}

/** The slice goes first: while that exists, the port must not become another tenant's. */
async function remove(context: Context, activator: Secret): Promise<void> {
  const name = { namespace: secretText(activator, protocol.NAMESPACE_KEY), name: routingName(activator) };
  for (const kind of [ENDPOINT_SLICES, NETWORK_POLICIES]) await removeIfPresent(context, kind, name);
  await context.host.delete(SECRETS, activator);
}

/** Takes the activator out of its Service, and closes it once that is known everywhere. Returns the time of that. */
export async function retire(context: Context, activator: Secret): Promise<number | undefined> {
  const slice = sliceOf(context, activator);
  if (slice) await context.host.delete(ENDPOINT_SLICES, slice);
  const now = context.now().getTime();
  const closeAt = Date.parse(secretText(activator, CLOSE_AT_KEY)) || now + protocol.WEB_LINGER_MILLISECONDS;
  if (closeAt <= now) return remove(context, activator).then(() => undefined);
  await setText(context, activator, CLOSE_AT_KEY, new Date(closeAt).toISOString());
  return closeAt;
}

/** Removes what leads to a port that the tenant no longer has, as when someone has deleted its Secret. */
export async function removeStrays(context: Context, id: string): Promise<void> {
  const { host, caches } = context;
  const names = ofTenant(caches.webActivators, id).map(routingName);
  for (const slice of ofTenant(caches.webSlices, id).filter(({ metadata }) => !names.includes(metadata.name))) {
    await host.delete(ENDPOINT_SLICES, slice);
    await removeIfPresent(context, NETWORK_POLICIES, slice.metadata);
  }
}

export async function removeWebActivators(context: Context, id: string): Promise<void> {
  for (const activator of ofTenant(context.caches.webActivators, id)) await remove(context, activator);
}
