import { Fault, type NotReady, Progress } from '../../../api/conditions.js';
import { componentLabels } from '../../../api/labels.js';
import { API_PORT, apiServerName, loadBalancerName } from '../../../api/names.js';
import type { Condition } from '../../../kube/conditions.js';
import type { KubeObject } from '../../../kube/objects.js';
import type { Ingress, Service } from '../../../kube/resources.js';
import type { DesiredState } from '../desired-state.js';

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

type Exposed = Pick<DesiredState, 'cluster'> & { readonly spec: Pick<DesiredState['spec'], 'exposure'> };

/** @param isReadyEarly Whether its only pod is ready before the kubelet says so. */
export function apiService({ cluster, spec: { exposure } }: Exposed, isReadyEarly = false): Service {
  const labels = componentLabels(cluster, 'apiserver');
  const type = exposure?.type === 'NodePort' || exposure?.type === 'LoadBalancer' ? exposure.type : 'ClusterIP';
  const { annotations, nodePort, loadBalancerClass, loadBalancerSourceRanges } = exposure?.service ?? {};
  const target = { protocol: 'TCP', targetPort: API_PORT };
  return {
    metadata: { name: apiServerName(cluster), labels: { ...exposure?.service?.labels, ...labels }, annotations },
    spec: {
      type,
      selector: labels,
      ...(isReadyEarly && { publishNotReadyAddresses: true }),
      ports: [
        { name: 'api', port: API_PORT, ...target, nodePort: type === 'ClusterIP' ? undefined : nodePort },
        // Pods expect their API server on this port.
        { name: 'https', port: 443, ...target },
      ],
      ...(type === 'LoadBalancer' && { loadBalancerClass, loadBalancerSourceRanges }),
    },
  };
}

/** A load balancer with one port, in place of the API server's own Service. */
export function balancerService(exposed: Exposed, port: number): Service {
  const { metadata, spec } = apiService(exposed);
  const ports = spec?.ports?.slice(0, 1).map((api) => ({ ...api, port }));
  return { metadata: { ...metadata, name: loadBalancerName(exposed.cluster) }, spec: { ...spec, ports } };
}

const routedHost = ({ spec }: DesiredState): string => (spec.exposure?.host ?? '').toLowerCase().replace(/\.$/, '');

export function buildIngress(desired: DesiredState): Ingress {
  const name = apiServerName(desired.cluster);
  const { className, annotations } = desired.spec.exposure?.ingress ?? {};
  const path = { path: '/', pathType: 'Prefix', backend: { service: { name, port: { number: API_PORT } } } };
  return {
    metadata: { name, annotations: { ...PASSTHROUGH, ...annotations } },
    spec: { ingressClassName: className, rules: [{ host: routedHost(desired), http: { paths: [path] } }] },
  };
}

export function buildTlsRoute(desired: DesiredState): TlsRoute {
  const name = apiServerName(desired.cluster);
  return {
    metadata: { name },
    spec: {
      parentRefs: desired.spec.exposure?.tlsRoute?.parentRefs,
      hostnames: [routedHost(desired)],
      rules: [{ backendRefs: [{ name, port: API_PORT }] }],
    },
  };
}

export function whyRouteNotAccepted({ metadata, status }: TlsRoute): NotReady | undefined {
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
    const message = `No Gateway has accepted or refused TLSRoute ${metadata.name} yet: check spec.exposure.tlsRoute.parentRefs`;
    return { reason: Progress.WaitingForAddress, message };
  }
  const message = `Gateway ${refusal.gateway} refused TLSRoute ${metadata.name}: ${refusal.reason} ${refusal.message}`;
  return { reason: Fault.RouteNotAccepted, message: message.trim() };
}
