import * as Type from 'typebox/type';
import {
  choice,
  cidr,
  count,
  flag,
  hostnamePattern,
  keyedBy,
  listOf,
  mapOf,
  namePattern,
  namespaceName,
  objectName,
  quantity,
  quantityMap,
  rules,
  section,
  text,
} from './schema.js';

// The parts of a NestedCluster that give its tenant more of the host. A NestedAllowance bounds each.

export const DEFAULT_QUOTA: Readonly<Record<string, number>> = {
  services: 500,
  'services.loadbalancers': 2,
  'services.nodeports': 10,
  // No ResourceQuota can count their bytes.
  'count/volumesnapshots.snapshot.storage.k8s.io': 100,
};
export const DEFAULT_LIMITS = { objects: 50_000, bytes: 256 << 20, requestsPerSecond: 500 } as const;

export const amounts = (description: string): Type.TUnsafe<Record<string, string | number>> =>
  quantityMap(description, 128);

export const AccountMapping = Type.Object({
  namespace: namespaceName("This is the namespace of the tenant's ServiceAccount."),
  name: objectName("This is the name of the tenant's ServiceAccount."),
  hostName: objectName('The pods run as the host ServiceAccount of this name, in the workload namespace.'),
});

export const Pods = section("These settings say what the tenant's pods may do on the host.", {
  allowPrivileged: flag(
    'If true, pods may use privileged containers, host paths, host ports and host namespaces. This gives the tenant full control of the host.',
  ),
  allowedRuntimeClasses: listOf(namePattern(), 'Pods may use these RuntimeClasses of the host. Default: none.'),
  allowedTaints: listOf(
    namePattern(),
    "Pods may tolerate the host's taints with these keys, besides the taints about a node's health. Default: none.",
  ),
  priorityClasses: mapOf(objectName('This names a PriorityClass of the host.'), {
    description:
      "This maps each PriorityClass of the tenant to one of the host. Pods of any other class rank below the host's default priority.",
    maxProperties: 256,
  }),
  serviceAccounts: listOf(
    AccountMapping,
    "Each entry makes the pods of a tenant's ServiceAccount run as a ServiceAccount of the host, so that they get its cloud identity.",
    keyedBy('namespace', 'name'),
  ),
});

export const Network = section(
  "These settings say which connections the tenant's pods may make and accept.",
  {
    isolated: flag(
      "If true, NetworkPolicies isolate the tenant from other tenants and from the host's private addresses. Default: true.",
    ),
    allowInternet: flag(
      "If false, an isolated tenant's pods and its API server cannot connect to public addresses, and its pods can ask no DNS server but their own. Default: true.",
    ),
    allowedEgressRanges: listOf(
      cidr(),
      "The tenant's pods and its API server may connect to these private address ranges. A link-local address is allowed only by a range that is itself link-local.",
    ),
    allowedEgressNamespaces: listOf(
      namespaceName('This names a namespace of the host.'),
      "The tenant's pods and its API server may connect to the pods in these host namespaces.",
    ),
    allowedIngressRanges: listOf(
      cidr(),
      "These address ranges may connect to the tenant's pods. An ingress controller that uses the nodes' own network needs this.",
    ),
  },
  rules({
    rule: 'self.?isolated.orValue(true) || self.?allowInternet.orValue(true)',
    message: 'only an isolated tenant can be kept from the internet: remove isolated: false',
    fieldPath: '.allowInternet',
  }),
);

export const Quota = section('These settings become the ResourceQuota and the LimitRange of the workload namespace.', {
  hard: amounts(
    'These limits work as in a ResourceQuota. Default: 500 services, 2 services.loadbalancers, 10 services.nodeports, 100 count/volumesnapshots.snapshot.storage.k8s.io, and every limit that a NestedAllowance sets.',
  ),
  defaultRequests: amounts('A container that states no requests gets these.'),
  defaultLimits: amounts('A container that states no limits gets these.'),
});

export const SyncLimits = section('These settings limit how much of the syncer one tenant can use.', {
  objects: count("The syncer caches at most this many of the tenant's objects. Default: 50000.", { minimum: 100 }),
  bytes: quantity('The cached objects may take at most this much memory. Default: 256Mi.'),
  requestsPerSecond: count(
    'The syncer sends the host at most this many requests a second for the tenant, with bursts of up to ten times as many. Default: 500.',
    { minimum: 1 },
  ),
});

export const GatewayName = Type.Object({
  namespace: namespaceName("This is the Gateway's namespace on the host."),
  name: objectName("This is the Gateway's name."),
});

export const Ingress = section("These settings say how the tenant may use the host's ingress controllers.", {
  allowedHostnames: listOf(hostnamePattern(), 'Ingresses and HTTPRoutes may serve these hostnames. Default: none.'),
  allowedClasses: listOf(namePattern(), 'Ingresses may use these IngressClasses of the host. Default: all.'),
  allowedGateways: listOf(GatewayName, 'HTTPRoutes may attach to these Gateways of the host. Default: none.'),
});

export const IMPORTED_KINDS = ['Secret', 'ConfigMap', 'Service'] as const;

export const Import = Type.Object({
  kind: choice(IMPORTED_KINDS, 'This is the kind of the object.'),
  namespace: namespaceName("This is the object's namespace on the host."),
  name: objectName("This is the object's name on the host."),
  toNamespace: Type.Optional(
    namespaceName(
      'The copy goes into this namespace of the tenant, which is created if it is missing. Default: the same as on the host.',
    ),
  ),
  toName: Type.Optional(objectName('The copy has this name in the tenant. Default: the same as on the host.')),
});
export type Import = Type.Static<typeof Import>;

export const Reference = Type.Object(
  {
    path: text(
      'This is the path of a field that names another object. Write [] after each list, as in spec.users[].secretName.',
      { pattern: '^spec([.][-A-Za-z0-9_]+(\\[\\])?)+$' },
    ),
    kind: choice(IMPORTED_KINDS, 'The field names an object of this kind, in the same namespace.'),
    madeByHost: Type.Optional(flag("If true, the host's operator creates this Secret, and the tenant gets a copy.")),
  },
  rules({
    rule: "!has(self.madeByHost) || !self.madeByHost || self.kind == 'Secret'",
    message: 'only a Secret can be madeByHost',
  }),
);
export type Reference = Type.Static<typeof Reference>;

export function definitionName(): Type.TString {
  return objectName('This names a CustomResourceDefinition of the host, such as certificates.cert-manager.io.');
}
