import { Fault, type Obstacle, Progress } from '../../api/conditions.js';
import { API_PORT, apiServerName } from '../../api/names.js';
import type { Condition } from '../../kube/conditions.js';
import type { KubeObject } from '../../kube/objects.js';
import type { Ingress } from '../../kube/resources.js';
import type { Blueprint } from './blueprint.js';

export interface TlsRoute extends KubeObject {
  spec: object;
  status?: { parents?: { parentRef: { name: string }; conditions?: Condition[] }[] };
}

// Ingress has no field for passthrough. The API server must end TLS itself to see client certificates.
const PASSTHROUGH = {
  'nginx.ingress.kubernetes.io/ssl-passthrough': 'true',
  'nginx.ingress.kubernetes.io/backend-protocol': 'HTTPS',
  'haproxy.org/ssl-passthrough': 'true',
  'haproxy-ingress.github.io/ssl-passthrough': 'true',
};

const routedHost = ({ spec }: Blueprint): string => (spec.exposure?.host ?? '').toLowerCase().replace(/\.$/, '');

export function buildIngress(blueprint: Blueprint): Ingress {
  const name = apiServerName(blueprint.cluster);
  const { className, annotations } = blueprint.spec.exposure?.ingress ?? {};
  const path = { path: '/', pathType: 'Prefix', backend: { service: { name, port: { number: API_PORT } } } };
  return {
    metadata: { name, annotations: { ...PASSTHROUGH, ...annotations } },
    spec: { ingressClassName: className, rules: [{ host: routedHost(blueprint), http: { paths: [path] } }] },
  };
}

export function buildTlsRoute(blueprint: Blueprint): TlsRoute {
  const name = apiServerName(blueprint.cluster);
  return {
    metadata: { name },
    spec: {
      parentRefs: blueprint.spec.exposure?.tlsRoute?.parentRefs,
      hostnames: [routedHost(blueprint)],
      rules: [{ backendRefs: [{ name, port: API_PORT }] }],
    },
  };
}

export function routeObstacle({ metadata, status }: TlsRoute): Obstacle | undefined {
  const verdicts = (status?.parents ?? []).flatMap(({ parentRef, conditions = [] }) =>
    conditions
      .filter(
        ({ type, observedGeneration = metadata.generation }) =>
          type === 'Accepted' && observedGeneration === metadata.generation,
      )
      .map((condition) => ({ gateway: parentRef.name, ...condition })),
  );
  if (verdicts.some((verdict) => verdict.status === 'True')) return undefined;
  const [refusal] = verdicts;
  if (!refusal) {
    const message = `No Gateway has answered TLSRoute ${metadata.name} yet: check spec.exposure.tlsRoute.parentRefs`;
    return { reason: Progress.WaitingForAddress, message };
  }
  const message = `Gateway ${refusal.gateway} refused TLSRoute ${metadata.name}: ${refusal.reason} ${refusal.message}`;
  return { reason: Fault.RouteNotAccepted, message: message.trim() };
}
