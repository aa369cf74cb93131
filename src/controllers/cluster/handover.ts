import { TENANT_LABEL } from '../../api/labels.js';
import { GATEWAY_SERVICE, handoverNamespace, metricsHost, serviceHost } from '../../api/names.js';
import { type Result, retryAfter } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import { encodeSecretData, secretText } from '../../kube/objects.js';
import { NAMESPACES, ROLE_BINDINGS, SECRETS, SERVICES } from '../../kube/resources.js';
import type { KeyPair, Profile } from '../../pki/certificate.js';
import { handoverTexts, isSuspended, SETTINGS_KEY, SPEC_KEY, type TenantSettings } from '../../protocol/handover.js';
import { type Context, handoverName } from '../context.js';
import { removeWebActivators } from '../control-plane/sleep/web/activators.js';
import { SYNCER_PROFILE } from '../identities.js';
import { applyChanged, ensureApplied, lookUp, patchIfUnchanged, removeIfPresent } from '../owned.js';
import { keepOrIssue } from '../renewal.js';
import { findAuthority, pairIn } from '../tenant.js';
import { closeKubeletPorts } from './kubelet-ports.js';
import type { ClusterScope } from './reconciler.js';
import { syncerBinding } from './workload-namespace.js';

const RECHECK_MILLISECONDS = 120_000;

/** Made here, because clusterctl allows a provider's components only one namespace. */
export async function ensureHandoverNamespace(context: Context): Promise<Result> {
  const name = handoverNamespace(context.settings.providerNamespace);
  await ensureApplied(context, NAMESPACES, { metadata: { name } });
  await ensureApplied(context, ROLE_BINDINGS, syncerBinding(context, name, 'handovers'));
  return retryAfter(RECHECK_MILLISECONDS);
}

/** The name by which the tenant's API server reaches the gateway. Made early, so that no DNS server caches it as missing. */
export async function ensureGatewayName(context: Context, id: string): Promise<void> {
  const { providerNamespace, hostDnsDomain } = context.settings;
  await ensureApplied(context, SERVICES, {
    metadata: { namespace: handoverNamespace(providerNamespace), name: id, labels: { [TENANT_LABEL]: id } },
    spec: { type: 'ExternalName', externalName: `${serviceHost(GATEWAY_SERVICE, providerNamespace)}.${hostDnsDomain}` },
  });
}

/** Hands the tenant to the syncer: its settings and certificates, and no CA's key. */
export async function ensureHandover(scope: ClusterScope, settings: TenantSettings): Promise<void> {
  const { context, object, cluster, id, controlPlane } = scope;
  const lifetimeSeconds = controlPlane?.spec.certificates?.lifetimeSeconds;
  const { handovers } = context.caches;
  const namespace = handoverNamespace(context.settings.providerNamespace);
  const live = await lookUp(context, handovers, namespace, id);
  const credential = async (
    stem: string,
    purpose: 'ca' | 'gateway',
    profile: Profile,
  ): Promise<KeyPair & { ca: string }> => {
    const authority = await findAuthority(context, cluster, purpose);
    const { cert, key } = keepOrIssue(live && pairIn(live, stem), authority, profile, context.now(), lifetimeSeconds);
    return { ca: authority.cert, cert, key };
  };
  const { kubeletPorts } = settings;
  const texts = handoverTexts({
    settings,
    client: await credential('client', 'ca', SYNCER_PROFILE),
    gateway: await credential('gateway', 'gateway', {
      commonName: GATEWAY_SERVICE,
      usages: ['server'],
      altNames: [settings.gatewayHost, metricsHost(id), ...(kubeletPorts ? [kubeletPorts.host] : [])],
    }),
    kubelet:
      kubeletPorts &&
      (await credential('kubelet', 'ca', {
        commonName: GATEWAY_SERVICE,
        usages: ['server'],
        altNames: [kubeletPorts.host, ...kubeletPorts.addresses],
      })),
    proxyCa: (await findAuthority(context, cluster, 'proxy')).cert,
  });
  texts[SPEC_KEY] = JSON.stringify({ ...object.spec, controlPlaneEndpoint: undefined });
  const secret = { metadata: { namespace, name: id, labels: { [TENANT_LABEL]: id } }, data: encodeSecretData(texts) };
  await applyChanged(context, handovers, live, secret);
}

/** Changes some settings of a tenant that has been handed over, when the rest cannot be worked out. */
export async function amendHandover(context: Context, id: string, changes: Partial<TenantSettings>): Promise<void> {
  const live = context.caches.handovers.get(handoverName(context, id));
  const current = JSON.parse(secretText(live, SETTINGS_KEY) || '{}') as TenantSettings;
  if (!live || sameJson(current, { ...current, ...changes })) return;
  const data = encodeSecretData({ [SETTINGS_KEY]: JSON.stringify({ ...current, ...changes }) });
  await patchIfUnchanged(context, context.caches.handovers, live, { data });
}

/** The syncer stops serving the tenant and forgets what it had read. It keeps the settings, to withdraw rights by. */
export async function suspendHandover(context: Context, id: string): Promise<void> {
  const live = await context.host.get(SECRETS, handoverName(context, id));
  if (!live || isSuspended(live)) return;
  const credentials = Object.keys(live.data ?? {}).filter((key) => key !== SETTINGS_KEY && key !== SPEC_KEY);
  const data = Object.fromEntries(credentials.map((key) => [key, null]));
  context.caches.handovers.remember(await context.host.patch(SECRETS, live.metadata, { data }));
}

export async function removeHandover(context: Context, id: string): Promise<void> {
  await removeWebActivators(context, id);
  await removeIfPresent(context, SECRETS, handoverName(context, id));
  await removeIfPresent(context, SERVICES, handoverName(context, id));
  await closeKubeletPorts(context, id);
}
