import type { TenantSettings } from '../../protocol/handover.js';
import { DOMAIN } from '../../api/labels.js';
import type { KubeObject, Resource } from '../../kube/objects.js';
import * as core from '../../kube/resources.js';

export const DNS_SERVICE = { namespace: 'kube-system', name: 'kube-dns' } as const;

export const DNS_LABELS = { 'k8s-app': 'kube-dns' } as const;

export interface Addon {
  readonly resource: Resource;
  readonly object: KubeObject & Record<string, unknown>;
  /** The settings that it is made from. It is written again only when they change, so the tenant's edits stand. */
  readonly inputs?: unknown;
  /** Writing it restarts nothing, so it is also kept up to date for as long as nobody else has edited it. */
  readonly isRefreshed?: boolean;
  /** Whether the host would refuse the pods of the one that the tenant has. It is then written again. */
  readonly isRefused?: (live: KubeObject) => boolean;
}

const RBAC = 'rbac.authorization.k8s.io';
// A NetworkPolicy names the pod's port, and everyone's allows this one.
const DNS_PORT = 53;
const NONROOT = 65532;
const METRICS_PORT = 9153;

/**
 * Laid out as kubeadm's, for which guides are written. It has no `loop`, which would end CoreDNS, and with it the
 * cluster's own names, on a node whose resolver leads back. `max_concurrent` bounds such a loop, and a flood.
 */
function corefile(domain: string): string {
  return `.:${DNS_PORT} {
    errors
    health {
       lameduck 5s
    }
    ready
    kubernetes ${domain} in-addr.arpa ip6.arpa {
       pods insecure
       fallthrough in-addr.arpa ip6.arpa
       ttl 30
    }
    prometheus :${METRICS_PORT}
    forward . /etc/resolv.conf {
       max_concurrent 1000
    }
    cache 30 {
       disable success ${domain}
       disable denial ${domain}
    }
    reload
    loadbalance
}
`;
}

/** CoreDNS under the names that kubeadm gives it, which add-ons expect. It is a tenant workload like any other. */
/** The host's range of IDs changes with the workload namespace. An administrator may have allowed the image's own ID. */
function hasRefusedUser({ spec, status }: core.Deployment, dnsUser: number | undefined): boolean {
  const user = spec?.template.spec?.securityContext?.runAsUser;
  return dnsUser !== undefined && user !== dnsUser && (user !== NONROOT || !status?.availableReplicas);
}

export function dnsAddons({ dnsDomain, dnsImage, dnsUser, nodeMode }: TenantSettings): Addon[] {
  const labels = DNS_LABELS;
  const metadata = { namespace: 'kube-system', name: 'coredns', labels };
  const ports = [
    { name: 'dns', port: 53, protocol: 'UDP', targetPort: DNS_PORT },
    { name: 'dns-tcp', port: 53, protocol: 'TCP', targetPort: DNS_PORT },
    { name: 'metrics', port: METRICS_PORT, protocol: 'TCP', targetPort: METRICS_PORT },
  ];
  const container = {
    name: 'coredns',
    image: dnsImage,
    command: ['/coredns', '-conf', '/etc/coredns/Corefile'],
    ports: ports.map(({ name, protocol, targetPort }) => ({ name, protocol, containerPort: targetPort })),
    // So that a flood makes it collect garbage sooner, and does not get it killed.
    env: [{ name: 'GOMEMLIMIT', value: '200MiB' }],
    resources: { requests: { cpu: '10m', memory: '32Mi' }, limits: { memory: '256Mi' } },
    startupProbe: { httpGet: { path: '/ready', port: 8181 }, periodSeconds: 1, failureThreshold: 300 },
    readinessProbe: { httpGet: { path: '/ready', port: 8181 }, timeoutSeconds: 5 },
    livenessProbe: { httpGet: { path: '/health', port: 8080 }, timeoutSeconds: 5, failureThreshold: 5 },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      // Upstream's binary carries this file capability, and cannot be started without it.
      capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] },
    },
    volumeMounts: [{ name: 'config', mountPath: '/etc/coredns', readOnly: true }],
  };
  // A change of this moves it to the new kind of Node, so that it keeps none of the old kind alive.
  const annotations = { [`${DOMAIN}/placed-by`]: nodeMode === 'Machines' ? 'tenant' : 'host' };
  const template = {
    metadata: { labels, annotations },
    spec: {
      serviceAccountName: 'coredns',
      priorityClassName: 'system-cluster-critical',
      dnsPolicy: 'Default',
      enableServiceLinks: false,
      securityContext: {
        runAsNonRoot: true,
        runAsUser: dnsUser ?? NONROOT,
        runAsGroup: dnsUser ?? NONROOT,
        seccompProfile: { type: 'RuntimeDefault' },
        sysctls: [{ name: 'net.ipv4.ip_unprivileged_port_start', value: String(DNS_PORT) }],
      },
      containers: [container],
      volumes: [{ name: 'config', configMap: { name: 'coredns' } }],
    },
  };
  const rules = [
    { apiGroups: [''], resources: ['endpoints', 'services', 'pods', 'namespaces'], verbs: ['list', 'watch'] },
    { apiGroups: ['discovery.k8s.io'], resources: ['endpointslices'], verbs: ['list', 'watch'] },
  ];
  const role = { name: 'system:coredns' };
  return [
    {
      resource: core.SERVICES,
      object: {
        metadata: {
          ...DNS_SERVICE,
          labels: { ...labels, 'kubernetes.io/cluster-service': 'true', 'kubernetes.io/name': 'CoreDNS' },
          annotations: { 'prometheus.io/scrape': 'true', 'prometheus.io/port': String(METRICS_PORT) },
        },
        spec: { selector: labels, ports, ipFamilyPolicy: 'PreferDualStack' },
      },
      isRefreshed: true,
    },
    { resource: core.SERVICE_ACCOUNTS, object: { metadata } },
    { resource: core.CLUSTER_ROLES, object: { metadata: role, rules } },
    {
      resource: core.CLUSTER_ROLE_BINDINGS,
      object: {
        metadata: role,
        roleRef: { apiGroup: RBAC, kind: 'ClusterRole', ...role },
        subjects: [{ kind: 'ServiceAccount', namespace: 'kube-system', name: 'coredns' }],
      },
    },
    {
      resource: core.CONFIG_MAPS,
      object: { metadata, data: { Corefile: corefile(dnsDomain) } },
      inputs: dnsDomain,
      isRefreshed: true,
    },
    {
      resource: core.DEPLOYMENTS,
      object: { metadata, spec: { selector: { matchLabels: labels }, template } },
      inputs: [dnsImage, annotations],
      isRefused: (live) => hasRefusedUser(live, dnsUser),
    },
  ];
}
