import { resource } from '../../../kube/resources.js';
import { narrowRoutes } from '../../withdrawal/exposure.js';
import type { CustomToHostKind } from '../definition.js';
import { routeLoop } from './loop.js';

export const routes: CustomToHostKind = {
  type: 'custom',
  resource: resource('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes'),
  enabled: ({ routeKind }) => (routeKind ? [routeKind] : []),
  loop: routeLoop,
  verbs: ['get', 'create', 'patch', 'delete'],
  cleanup: 'delete',
  withdrawal: () => [{ name: 'routes', run: narrowRoutes }],
};
