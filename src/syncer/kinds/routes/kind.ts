import { ifFound } from '../../../kube/errors.js';
import type { KubeObject } from '../../../kube/objects.js';
import { resource } from '../../../kube/resources.js';
import { lookupsIn } from '../../annotations/references.js';
import type { CustomCaches } from '../../caches.js';
import { toHostLoop } from '../../engine.js';
import { withTenantNames } from '../../naming.js';
import type { Loop, Tenant } from '../../tenant.js';
import { statusWriter } from '../../tenant-writes.js';
import { statusInTenant } from '../custom/translate.js';
import type { CustomToHostKind } from '../definition.js';
import { publish, watchNamed } from '../ingress/publish.js';
import { ROUTE_INDEXES } from '../ingress/routed.js';
import type { AllowedPart } from '../ingress/translate.js';
import { HTTP_ROUTES, narrowRoutes } from '../ingress/withdrawal.js';
import { isGateway, type Parent, type Route, translateRoute } from './translate.js';

const GATEWAYS = resource<KubeObject>('gateway.networking.k8s.io/v1', 'Gateway', 'gateways');

function routeLoop(tenant: Tenant, { inTenant, onHost }: CustomCaches): Loop {
  const { hostScope, api } = tenant;
  const writeStatus = statusWriter(api, inTenant);

  async function write(route: Route): Promise<void> {
    const { namespace = '', name } = route.metadata;
    const parents: Parent[] = [];
    for (const parent of route.spec?.parentRefs?.filter(isGateway) ?? []) {
      // The tenant may not have the kind at all.
      const own = await ifFound(api.get(GATEWAYS, { namespace: parent.namespace ?? namespace, name: parent.name }));
      if (!own) parents.push(parent);
    }
    const backends = (route.spec?.rules ?? []).flatMap(({ backendRefs = [] }) =>
      backendRefs.map((backend) => backend.name),
    );
    const translateMessage = (text: string): string => withTenantNames(text, hostScope, namespace, [name, ...backends]);
    const pull = async (host: Route): Promise<unknown> =>
      host.status && writeStatus(route, { parents: [], ...(statusInTenant(route, host, translateMessage) as object) });
    const translate = (): AllowedPart<Route> =>
      translateRoute(hostScope, route, parents, tenant.settings, lookupsIn(tenant));
    await publish<Route>(tenant, onHost, route, translate, pull);
  }

  return toHostLoop<Route>(tenant, {
    name: 'httproutes',
    inTenant,
    onHost,
    write,
    watch: (controller) => watchNamed(tenant, controller, inTenant),
  });
}

export const routes: CustomToHostKind = {
  type: 'custom',
  resource: HTTP_ROUTES,
  enabled: ({ routeKind }) => (routeKind ? [routeKind] : []),
  hostCache: { indexes: ROUTE_INDEXES },
  loop: routeLoop,
  updateVerbs: ['patch'],
  cleanup: 'delete',
  withdrawal: ({ enqueue }) => [
    {
      name: 'routes',
      // The ports behind what is no longer served are closed.
      run: async (scope) => {
        if (await narrowRoutes(scope)) enqueue('default-policies', 'policies');
      },
    },
  ],
};
