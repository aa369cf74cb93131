import type { CustomToHostKind } from '../definition.js';
import { HTTP_ROUTES, narrowRoutes } from '../ingress/withdrawal.js';
import { routeLoop } from './loop.js';

export const routes: CustomToHostKind = {
  type: 'custom',
  resource: HTTP_ROUTES,
  enabled: ({ routeKind }) => (routeKind ? [routeKind] : []),
  loop: routeLoop,
  verbs: ['get', 'create', 'patch', 'delete'],
  cleanup: 'delete',
  withdrawal: () => [{ name: 'routes', run: narrowRoutes }],
};
