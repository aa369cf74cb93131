import { SERVICE_NAME_LABEL } from '../../../api/labels.js';
import { sleep } from '../../../kube/clock.js';
import { keyOf } from '../../../kube/objects.js';
import { ENDPOINT_SLICES, type EndpointSlice } from '../../../kube/resources.js';
import type { ToHostKind } from '../definition.js';
import { ifSet } from '../indexes.js';
import { EndpointGuard } from './guard.js';
import { endpointLoop } from './loop.js';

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
  hostCache: {},
  loops: (tenant) => [endpointLoop(tenant)],
  verbs: ['get', 'create', 'update', 'delete'],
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
