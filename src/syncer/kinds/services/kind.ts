import { ENDPOINTS, type Service, SERVICES } from '../../../kube/resources.js';
import { backendName, needsBackend } from './backend.js';
import { backendLoop } from './backend-loop.js';
import { serviceLoop } from './loop.js';
import { hasLocalPolicy } from './traffic-policy.js';
import { narrowServices } from './withdrawal.js';
import type { ToHostKind } from '../definition.js';
import { byNamespace } from '../indexes.js';
import { selectedByHostService } from '../network/per-pod-labels.js';

export const services: ToHostKind<Service> = {
  type: 'to-host',
  resource: SERVICES,
  tenantCache: {
    indexes: {
      namespace: byNamespace,
      policy: (service) => (hasLocalPolicy(service) ? ['Local'] : []),
      backend: (service) => (needsBackend(service) ? [backendName(service.metadata)] : []),
    },
  },
  hostCache: { indexes: { selects: selectedByHostService } },
  loops: (tenant) => [serviceLoop(tenant), backendLoop(tenant)],
  updateVerbs: ['update'],
  // The host leaves them behind when a Service loses its selector.
  otherPermissions: [{ resource: ENDPOINTS, verbs: ['delete'] }],
  cleanup: 'delete',
  withdrawal: ({ enqueue }) => [
    {
      name: 'services',
      run: async (scope) => {
        // A Service that has lost its external address no longer opens its ports to everyone.
        if (await narrowServices(scope)) enqueue('default-policies', 'policies', 'node-ports');
      },
    },
  ],
};
