import { API_PORT } from '../../../api/names.js';
import { isNodesOwnPort, isPortListed, usesNodePorts } from '../../../isolation/load-balancer-ports.js';
import { type AllowanceSpec, DEFAULT_CONTROL_PLANE_SIZE, type NestedAllowance } from '../../../api/nested-allowance.js';
import { isAliasListed, isHostnameListed, isListed } from '../../../isolation/patterns.js';
import { parseQuantity } from '../../../kube/quantity.js';
import type { BalancerState } from '../exposure/load-balancer.js';
import { imagesIn, type Need } from './needs.js';

const UPSTREAM_REGISTRY = 'registry.k8s.io';

/** All that decides what the control planes of one namespace may have. */
export interface Bounds extends Partial<BalancerState> {
  readonly namespace: string;
  /** Those of every namespace. */
  readonly allowances: readonly NestedAllowance[];
  /** The mirror that the host's administrator gave at installation. */
  readonly imageRegistry?: string;
  /** The hostnames that a route in another namespace served first. */
  readonly takenHostnames?: readonly string[];
}

const ownSpecs = ({ namespace, allowances }: Bounds): AllowanceSpec[] =>
  allowances.flatMap(({ spec }) => (isListed(namespace, spec.namespaces) ? spec : []));

/** The largest that an allowance gives, which may be less than the default. */
function ceiling(bounds: Bounds, { field, name }: Need): string | number {
  type Size = Partial<Record<Need['field'], unknown>> & { resources?: Record<string, string | number> };
  const amountIn = (size: Size = {}): (string | number)[] => {
    const amount = field === 'resources' ? size.resources?.[name] : size[field];
    return typeof amount === 'string' || typeof amount === 'number' ? [amount] : [];
  };
  const stated = ownSpecs(bounds).flatMap(({ controlPlane }) => amountIn(controlPlane));
  return stated.sort((a, b) => parseQuantity(b) - parseQuantity(a))[0] ?? amountIn(DEFAULT_CONTROL_PLANE_SIZE)[0] ?? 0;
}

/** The closest pattern in any allowance decides. Only the name itself, and no wildcard, takes it from a route. */
function mayServe(bounds: Bounds, hostname: string): boolean {
  const closeness = (specs: readonly AllowanceSpec[]): number =>
    specs
      .flatMap(({ hostnames = [] }) => hostnames.filter((pattern) => isHostnameListed(hostname, [pattern])))
      .reduce((most, pattern) => Math.max(most, pattern === hostname ? Number.POSITIVE_INFINITY : pattern.length), 0);
  const own = closeness(ownSpecs(bounds));
  if (own === Number.POSITIVE_INFINITY) return true;
  return own === closeness(bounds.allowances.map(({ spec }) => spec)) && !bounds.takenHostnames?.includes(hostname);
}

function couldTakeNodePort({ isAtNodes, hostNodes = [], hasBothPorts }: Bounds, { path, name, detail }: Need): boolean {
  const opensNodePorts = isAtNodes || usesNodePorts(hostNodes, detail as string | undefined);
  // There, a new load balancer gets a free port in place of the default ones.
  if (path === 'exposure.type') return opensNodePorts && !!hasBothPorts;
  return opensNodePorts || (Number(name) !== API_PORT && isNodesOwnPort(Number(name)));
}

export function allows(bounds: Bounds, need: Need): boolean {
  const { field, name, amount } = need;
  const specs = ownSpecs(bounds);
  const lists = (of: (spec: AllowanceSpec) => readonly string[] | undefined): boolean =>
    specs.some((spec) => isListed(name, of(spec)));
  switch (field) {
    case 'replicas':
    case 'etcdMembers':
    case 'etcdStorage':
    case 'resources':
      return parseQuantity(amount ?? 0) <= parseQuantity(ceiling(bounds, need));
    case 'images':
      return (
        isListed(name, [UPSTREAM_REGISTRY, bounds.imageRegistry ?? UPSTREAM_REGISTRY].map(imagesIn)) ||
        lists(({ controlPlane }) => controlPlane?.images)
      );
    case 'priorityClasses':
    case 'taints':
    case 'annotations':
      // What a namespace's workloads may have, its control planes may too. But an Ingress's annotations can name any
      // object of the host, and only a tenant's are translated.
      return (
        (need.path !== 'exposure.ingress.annotations' && lists((spec) => spec[field])) ||
        lists(({ controlPlane }) => controlPlane?.[field])
      );
    case 'antiAffinityNamespaces':
    case 'secrets':
    case 'claims':
    case 'csiDrivers':
    case 'labels':
      return lists(({ controlPlane }) => controlPlane?.[field]);
    case 'nodePorts':
      return lists(({ controlPlane }) => controlPlane?.nodePorts?.map(String));
    case 'serviceAccountTokens':
      return specs.some(({ controlPlane }) => controlPlane?.serviceAccountTokens);
    case 'storageClasses':
    case 'ingressClasses':
      return !specs.some((spec) => spec[field]) || lists((spec) => spec[field]);
    case 'loadBalancerPorts':
      return (
        !couldTakeNodePort(bounds, need) ||
        specs.some(({ loadBalancerPorts }) => isPortListed(Number(name), loadBalancerPorts))
      );
    case 'hostnames':
      return mayServe(bounds, name);
    case 'aliases':
      return specs.some(({ hostnames }) => isAliasListed(name, hostnames)) && mayServe(bounds, name);
    case 'none':
      return false;
  }
}

function lack(bounds: Bounds, need: Need): string {
  const { field, name, amount } = need;
  if (amount !== undefined)
    return `controlPlane.${field}${name && `.${name}`}: ${amount}, and has ${ceiling(bounds, need)}`;
  if (field === 'serviceAccountTokens') return `controlPlane.${field}: true`;
  if (field === 'hostnames') return `${name} in hostnames, because another namespace has that name`;
  if (field === 'aliases') return `${name} in hostnames`;
  if (field === 'loadBalancerPorts') return `${name} in ${field}, because the host may open that port on every node`;
  if (field === 'storageClasses' || field === 'ingressClasses') return `${name} in ${field}`;
  const why = field === 'images' && need.path.endsWith('.extraVolumes') ? ', because it has executable files' : '';
  return `${name} in controlPlane.${field}${why}`;
}

/** Says what an allowance would have to give, or else what to change. */
export function describeNeeds(bounds: Bounds, needs: readonly Need[]): string {
  const changes = needs.flatMap(({ field, name }) => (field === 'none' ? name : []));
  const lacks = needs.flatMap((need) => (need.field === 'none' ? [] : `spec.${need.path} needs ${lack(bounds, need)}`));
  const request = `Ask the host's administrator for a NestedAllowance for namespace ${bounds.namespace}: ${[...new Set(lacks)].join('; ')}`;
  return [...changes, ...(lacks.length > 0 ? [request] : [])].join('. ');
}
