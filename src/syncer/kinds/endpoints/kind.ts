import { APPLIED_ANNOTATION, HEADLESS_LABEL, SERVICE_NAME_LABEL } from '../../../api/labels.js';
import { sleep } from '../../../kube/clock.js';
import { digest } from '../../../kube/digest.js';
import { keyOf, namesOf } from '../../../kube/objects.js';
import { ENDPOINT_SLICES, type EndpointSlice, type Service } from '../../../kube/resources.js';
import { createOnHost, toHostLoop } from '../../engine.js';
import { mergeMetadata, originOf } from '../../naming.js';
import { notAllowed, refuseIfRejected } from '../../refusal.js';
import type { Loop, Tenant } from '../../tenant.js';
import type { ToHostKind } from '../definition.js';
import { ifSet } from '../indexes.js';
import { backendName } from '../services/backend.js';
import { asWritten } from '../services/readdress.js';
import { needsHost } from '../services/translate.js';
import { EndpointGuard } from './guard.js';
import { MEMBER_INDEXES } from './members.js';
import { translateSlice } from './translate.js';

/** Hand-written endpoints. The tenant's own controller turns Endpoints into slices, so slices are all there is. */
function endpointLoop(tenant: Tenant): Loop {
  const { hostScope, caches, hostApi, hostCaches } = tenant;

  const serviceOf = ({ metadata: { namespace, labels } }: EndpointSlice): Service | undefined =>
    caches.services.get({ namespace, name: labels?.[SERVICE_NAME_LABEL] ?? '' });

  function isSynced(slice: EndpointSlice): boolean {
    const service = serviceOf(slice);
    if (!service) return false;
    const backend = { namespace: hostScope.namespace, name: backendName(service.metadata) };
    if (service.spec?.clusterIP === 'None') return !!hostCaches.services.get(backend);
    return needsHost(asWritten(service)) && slice.metadata.labels?.[HEADLESS_LABEL] === undefined;
  }

  async function write(slice: EndpointSlice, live?: EndpointSlice): Promise<void> {
    const { host, refused } = translateSlice(slice, {
      hostScope,
      service: serviceOf(slice),
      podAt: (address) => hostCaches.pods.lookUp('address', address)[0],
      allowedRanges: tenant.settings.allowedEndpointRanges,
    });
    const applied = digest(host);
    const metadata = mergeMetadata(host.metadata, { annotations: { [APPLIED_ANNOTATION]: applied } });
    if (!live) {
      await createOnHost(tenant, hostCaches.slices, { ...host, metadata });
    } else if (live.addressType !== host.addressType) {
      await hostApi.delete(ENDPOINT_SLICES, live);
    } else if (live.metadata.annotations?.[APPLIED_ANNOTATION] !== applied) {
      const merged = { ...live.metadata, ...mergeMetadata(metadata, live.metadata) };
      hostCaches.slices.remember(
        await refuseIfRejected(hostApi.replace(ENDPOINT_SLICES, { ...host, metadata: merged })),
      );
    }
    if (refused.length === 0) return;
    throw notAllowed(
      `The address ${refused.join(', ')}, which no pod of this cluster has,`,
      'services.allowedEndpointRanges',
    );
  }

  return toHostLoop(tenant, {
    name: 'endpoints',
    inTenant: caches.slices,
    onHost: hostCaches.slices,
    isSynced,
    write,
    watch: (controller) =>
      controller
        .watch(caches.services, ({ metadata }) => namesOf(caches.slices.lookUp('service', keyOf(metadata))))
        .watch(hostCaches.services, (host) =>
          originOf(host).flatMap((name) => namesOf(caches.slices.lookUp('service', keyOf(name)))),
        )
        .watch(hostCaches.pods, ({ status }) =>
          (status?.podIPs ?? []).flatMap(({ ip }) => namesOf(caches.slices.lookUp('address', ip))),
        ),
  });
}

// A withdrawal's requests are not counted against the tenant, which can change its slices as fast as it likes.
const PAUSE_MILLISECONDS = 500;

export const slices: ToHostKind<EndpointSlice> = {
  type: 'to-host',
  resource: ENDPOINT_SLICES,
  tenantCache: {
    // Those of a Service with a selector are not needed: the host makes its own, from the same pods.
    labelSelector: 'endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io',
    indexes: {
      service: ({ metadata: { namespace, labels } }) =>
        ifSet(labels?.[SERVICE_NAME_LABEL]).map((name) => keyOf({ namespace, name })),
      address: ({ endpoints }) => (endpoints ?? []).flatMap(({ addresses }) => addresses),
    },
  },
  hostCache: { indexes: MEMBER_INDEXES },
  loops: (tenant) => [endpointLoop(tenant)],
  updateVerbs: ['update'],
  cleanup: 'delete',
  withdrawal: ({ scope, enqueue, log, signal }) => {
    const guard = new EndpointGuard(() => enqueue('endpoints'), log, signal);
    return [
      {
        name: 'endpoints',
        runsAtStart: true,
        watch: (hostCaches) =>
          hostCaches.slices.onChange((slice) => guard.notice(slice, scope().settings.allowedEndpointRanges)),
        run: (latest) => guard.prune(latest).then(() => sleep(PAUSE_MILLISECONDS, signal)),
      },
    ];
  },
};
