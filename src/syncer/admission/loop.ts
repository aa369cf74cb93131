import { type Result, retryAfter } from '../../kube/controller.js';
import { isDeleting, keyOf } from '../../kube/objects.js';
import type { Pod, Service } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';
import { isPodReady } from '../../kube/workloads.js';
import { DNS_SERVICE } from '../addons/dns.js';
import { counterpart } from '../engine.js';
import { asWritten, isBeingReaddressed } from '../kinds/services/readdress.js';
import { originUid } from '../naming.js';
import type { Loop, Tenant } from '../tenant.js';
import { type AdmissionConfiguration, listConfigurations, setExemption } from './configurations.js';
import { EXEMPTION_NAME, exemptionFor } from './exemption.js';

const LONGEST_START_MILLISECONDS = 600_000;
const POLL_MILLISECONDS = 2000;
// Each makes every exemption longer.
const MOST_SERVICES = 50;

/** DNS and the webhooks' Services, where pods of the tenant are behind them. */
function neededServices({ caches }: Tenant, configurations: readonly AdmissionConfiguration[]): Service[] {
  const names = [DNS_SERVICE, ...configurations.flatMap(({ services }) => services)];
  return [...new Map(names.map((name) => [keyOf(name), name])).values()]
    .flatMap((name) => caches.services.get(name) ?? [])
    .map(asWritten)
    .filter(({ spec }) => spec?.type !== 'ExternalName' && Object.keys(spec?.selector ?? {}).length > 0)
    .slice(0, MOST_SERVICES);
}

/** By both sides, since restored data shows pods that are gone, and the host runs pods that it does not know. */
function isServed(tenant: Tenant, service: Service): boolean {
  const { metadata, spec } = service;
  const { caches, hostCaches } = tenant;
  const runs = (pod: Pod): boolean => {
    const host = counterpart(tenant, hostCaches.pods, pod.metadata);
    const hasNode = !!caches.nodes.get({ name: pod.spec?.nodeName ?? '' });
    return !!host && originUid(host) === pod.metadata.uid && isPodReady(host) && hasNode && !isDeleting(pod);
  };
  return (
    !isBeingReaddressed(tenant, service) &&
    counterpart(tenant, hostCaches.services, metadata)?.spec?.clusterIP === spec?.clusterIP &&
    caches.pods
      .lookUp('namespace', metadata.namespace ?? '')
      .some((pod) => matches({ matchLabels: spec?.selector }, pod.metadata.labels) && runs(pod))
  );
}

/**
 * After a restore or a sleep, a webhook's pod may be gone, and every step to a new one may need that webhook.
 * So when syncing begins, and until the Nodes, DNS and the webhooks run, those steps are exempt from admission.
 */
export function admissionLoop(tenant: Tenant): Loop {
  const { api, caches } = tenant;
  const deadline = tenant.now().getTime() + LONGEST_START_MILLISECONDS;
  /** What a user adds later has not lost its pods through us. */
  let atStart: ReadonlySet<string | undefined> | undefined;

  async function exempt(configuration: AdmissionConfiguration, expression: string): Promise<void> {
    if (!(await setExemption(api, configuration, expression))) return;
    const message = `Added the match condition ${EXEMPTION_NAME}, which is removed once the Nodes, DNS and the webhooks' pods run`;
    const about = { ...configuration.kind, metadata: configuration.metadata };
    // Not awaited: a webhook that is yet to be exempted may hold the event up.
    void tenant.record(about, { type: 'Normal', reason: 'StartExempted', message });
  }

  async function reconcile(): Promise<Result | void> {
    const all = await listConfigurations(api);
    atStart ??= new Set(all.map(({ metadata }) => metadata.uid));
    const configurations = all.filter(({ metadata }) => atStart?.has(metadata.uid));
    const services = neededServices(tenant, configurations);
    const isUp =
      Object.keys(tenant.settings.machines).every((name) => caches.nodes.get({ name })) &&
      services.every((service) => isServed(tenant, service));
    if (isUp || configurations.length === 0 || tenant.now().getTime() > deadline) {
      for (const configuration of all.toReversed()) await setExemption(api, configuration, undefined);
      return;
    }
    const expression = exemptionFor(
      services.map(({ metadata, spec }) => ({ namespace: metadata.namespace ?? '', selector: spec?.selector ?? {} })),
    );
    // One that cannot be changed must not keep the others back.
    const failures: unknown[] = [];
    for (const configuration of configurations)
      await exempt(configuration, expression).catch((error: unknown) => failures.push(error));
    if (failures.length > 0) throw failures[0];
    return retryAfter(POLL_MILLISECONDS);
  }

  return { name: 'admission', workers: 1, reconcile, watch: (controller) => controller.enqueue({ name: 'start' }) };
}
