import { isRangeAllowed } from '../../isolation/allow-rules.js';
import { Fault, type NotReady } from '../../api/conditions.js';
import type { TenantSettings } from '../../protocol/handover.js';
import { DEFAULT_LIMITS, DEFAULT_QUOTA, type Import, type Reference } from '../../api/host-access.js';
import type { AllowanceSpec, NestedAllowance } from '../../api/nested-allowance.js';
import type { NestedCluster, NestedClusterSpec } from '../../api/nested-cluster.js';
import { isHostnameListed, isListed } from '../../isolation/patterns.js';
import { keyOf } from '../../kube/objects.js';
import { parseQuantity } from '../../kube/quantity.js';
import { isInAny } from '../../kube/ranges.js';

type Amounts = Record<string, string | number>;
type ListField<Spec = AllowanceSpec, Item = unknown> = string &
  { [Field in keyof Spec]-?: Spec[Field] extends Item[] | undefined ? Field : never }[keyof Spec];

/** What is left of a section's list once a field of the allowances has bounded it. */
type AllowedStrings<Section> = (
  key: ListField<Section, string>,
  field: ListField<AllowanceSpec, string>,
  fits?: (item: string, allowed: string[]) => boolean,
) => string[];

/** What a NestedCluster asks of the host, less what its administrator has not allowed. */
export interface Grant {
  readonly settings: Pick<
    TenantSettings,
    | 'pods'
    | 'network'
    | 'ingress'
    | 'limits'
    | 'allowedAnnotations'
    | 'allowedClasses'
    | 'allowedSnapshotClasses'
    | 'allowedEndpointRanges'
    | 'allowedExternalRanges'
    | 'allowedLoadBalancerPorts'
    | 'publishServices'
  >;
  readonly imports: readonly Import[];
  readonly customResources: readonly { readonly name: string; readonly references: Reference[] }[];
  readonly quota: Amounts;
  /** What it would be if the NestedCluster said nothing. */
  readonly plainQuota: Amounts;
  /** A sentence for each thing that was left out. */
  readonly refused: readonly string[];
}

/** The allowances of one namespace, which record each thing that they refuse. */
class Bounds {
  readonly refused: string[] = [];
  readonly #specs: readonly AllowanceSpec[];

  constructor(namespace: string, allowances: readonly NestedAllowance[]) {
    const applying = allowances.filter((one) => isListed(namespace, one.spec.namespaces));
    this.#specs = applying.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)).map((one) => one.spec);
  }

  all<Field extends ListField>(field: Field): NonNullable<AllowanceSpec[Field]> {
    return this.#specs.flatMap((spec): unknown[] => spec[field] ?? []) as NonNullable<AllowanceSpec[Field]>;
  }

  flag(path: string, asked: boolean | undefined, field: 'privileged' | 'openNetwork'): boolean {
    const allowed = this.#specs.some((spec) => spec[field]);
    if (asked && !allowed) this.refused.push(`${path} needs ${field}: true`);
    return !!asked && allowed;
  }

  list<Item, Field extends ListField>(
    path: string,
    asked: readonly Item[] | undefined,
    field: Field,
    fits: (item: Item, allowed: NonNullable<AllowanceSpec[Field]>) => boolean,
    show: (item: Item) => string = String,
  ): Item[] {
    const allowed = this.all(field);
    const left = (asked ?? []).filter((item) => !fits(item, allowed));
    if (left.length > 0) this.refused.push(`${path} needs ${left.map(show).join(', ')} in ${field}`);
    return (asked ?? []).filter((item) => !left.includes(item));
  }

  /** The same, for the lists of names or ranges in one section of the spec. */
  section<Section>(path: string, section: Section | undefined): AllowedStrings<Section> {
    return (key, field, fits = isListed) =>
      this.list(`${path}.${key}`, section?.[key] as string[] | undefined, field, fits);
  }

  /** For classes that are all open until an allowance lists some. */
  classes(
    path: string,
    asked: string[] | undefined,
    field: 'storageClasses' | 'snapshotClasses' | 'ingressClasses',
  ): string[] | undefined {
    if (!this.#specs.some((spec) => spec[field])) return asked;
    return asked ? this.list(path, asked, field, isListed) : this.all(field);
  }

  amounts(path: string, asked: Amounts | undefined, field: 'quota' | 'syncLimits', defaults: Amounts): Amounts {
    const stated = this.#specs.flatMap((spec) => Object.entries(spec[field] ?? {}));
    const ascending = stated.sort(([, a], [, b]) => parseQuantity(a) - parseQuantity(b));
    const ceilings: Amounts = { ...defaults, ...Object.fromEntries(ascending) };
    const bounded = Object.entries(ceilings).map(([name, most]) => {
      const wanted = asked?.[name] ?? defaults[name] ?? most;
      if (parseQuantity(wanted) <= parseQuantity(most)) return [name, wanted];
      if (asked?.[name] !== undefined)
        this.refused.push(`${path} needs ${name}: ${wanted} in ${field}, and has ${most}`);
      return [name, most];
    });
    return { ...asked, ...Object.fromEntries(bounded) };
  }
}

function grantPods(bounds: Bounds, pods: NestedClusterSpec['pods'] = {}): TenantSettings['pods'] {
  const allowed = bounds.section('spec.pods', pods);
  const entryFor = (hostName: string): NonNullable<AllowanceSpec['serviceAccounts']>[number] | undefined =>
    bounds.all('serviceAccounts').find(({ name }) => isListed(hostName, [name]));
  const priorities = bounds.list(
    'spec.pods.priorityClasses',
    Object.entries(pods.priorityClasses ?? {}),
    'priorityClasses',
    ([, host], classes) => isListed(host, classes),
    ([, host]) => host,
  );
  const accounts = bounds.list(
    'spec.pods.serviceAccounts',
    pods.serviceAccounts,
    'serviceAccounts',
    ({ hostName }) => !!entryFor(hostName),
    ({ hostName }) => hostName,
  );
  return {
    allowPrivileged: bounds.flag('spec.pods.allowPrivileged', pods.allowPrivileged, 'privileged'),
    allowedRuntimeClasses: allowed('allowedRuntimeClasses', 'runtimeClasses'),
    allowedTaints: allowed('allowedTaints', 'taints'),
    priorityClasses: Object.fromEntries(priorities),
    serviceAccounts: accounts.map((account) => ({ ...account, podLabels: entryFor(account.hostName)?.podLabels })),
  };
}

/** For a right that needs no allowance. It is handed over only when it is given up, so other hand-overs do not change. */
const unlessGivenUp = (asked: boolean | undefined): false | undefined => (asked === false ? false : undefined);

function grantNetwork(bounds: Bounds, network: NestedClusterSpec['network'] = {}): TenantSettings['network'] {
  const allowed = bounds.section('spec.network', network);
  return {
    isolated: !bounds.flag('spec.network.isolated', network.isolated === false, 'openNetwork'),
    allowInternet: unlessGivenUp(network.allowInternet),
    allowedEgressRanges: allowed('allowedEgressRanges', 'egressRanges', isRangeAllowed),
    allowedEgressNamespaces: allowed('allowedEgressNamespaces', 'egressNamespaces'),
    // It takes nothing from anyone but the tenant itself.
    allowedIngressRanges: network.allowedIngressRanges ?? [],
  };
}

/** All the egress that the allowances give, for a Cluster that has no NestedCluster in which to ask for some. */
export function widestNetwork(namespace: string, allowances: readonly NestedAllowance[]): TenantSettings['network'] {
  const bounds = new Bounds(namespace, allowances);
  return grantNetwork(bounds, {
    isolated: false,
    allowedEgressRanges: bounds.all('egressRanges').sort(),
    allowedEgressNamespaces: bounds
      .all('egressNamespaces')
      .filter((name) => !name.endsWith('*'))
      .sort(),
  });
}

function grantIngress(bounds: Bounds, ingress: NestedClusterSpec['ingress'] = {}): TenantSettings['ingress'] {
  const allowed = bounds.section('spec.ingress', ingress);
  return {
    allowedHostnames: allowed('allowedHostnames', 'hostnames', isHostnameListed),
    allowedClasses: bounds.classes('spec.ingress.allowedClasses', ingress.allowedClasses, 'ingressClasses'),
    allowedGateways: bounds.list(
      'spec.ingress.allowedGateways',
      ingress.allowedGateways,
      'gateways',
      (gateway, gateways) => gateways.map(keyOf).includes(keyOf(gateway)),
      keyOf,
    ),
  };
}

function grantImports(bounds: Bounds, asked: readonly Import[] | undefined): Import[] {
  const fits = ({ kind, namespace, name }: Import, allowed: NonNullable<AllowanceSpec['imports']>): boolean =>
    allowed.some((one) => one.kind === kind && isListed(namespace, [one.namespace]) && isListed(name, [one.name]));
  return bounds.list('spec.imports', asked, 'imports', fits, (one) => `${one.kind} ${keyOf(one)}`);
}

function grantCustomResources(bounds: Bounds, asked: readonly string[] | undefined): Grant['customResources'] {
  const entries = (name: string): NonNullable<AllowanceSpec['customResources']> =>
    bounds.all('customResources').filter((one) => one.name === name);
  return bounds
    .list('spec.customResources', [...new Set(asked)], 'customResources', (name) => entries(name).length > 0)
    .map((name) => {
      // A path that two allowances list would be renamed twice.
      const byPath = new Map(
        entries(name).flatMap(({ references = [] }) => references.map((one) => [one.path, one] as const)),
      );
      return { name, references: [...byPath.values()] };
    });
}

/** @param reserved The tenant's part of the allowances' totals. */
function withinReserved(quota: Amounts, reserved: Amounts = {}): Amounts {
  const lower = Object.entries(reserved).filter(
    ([name, most]) => quota[name] === undefined || parseQuantity(most) < parseQuantity(quota[name]),
  );
  return { ...quota, ...Object.fromEntries(lower) };
}

export function grantFor(
  namespace: string,
  { spec, status }: Pick<NestedCluster, 'spec' | 'status'>,
  allowances: readonly NestedAllowance[],
): Grant {
  const bounds = new Bounds(namespace, allowances);
  const { services, storage } = spec ?? {};
  const { quota: reserved, message: shortfall } = status?.admission ?? {};
  const ranges = bounds.section('spec.services', services);
  const limits = bounds.amounts('spec.syncLimits', spec?.syncLimits, 'syncLimits', DEFAULT_LIMITS);
  const limit = (name: keyof typeof DEFAULT_LIMITS): number => parseQuantity(limits[name] ?? DEFAULT_LIMITS[name]);
  return {
    settings: {
      pods: grantPods(bounds, spec?.pods),
      network: grantNetwork(bounds, spec?.network),
      ingress: grantIngress(bounds, spec?.ingress),
      limits: { objects: limit('objects'), bytes: limit('bytes'), requestsPerSecond: limit('requestsPerSecond') },
      allowedAnnotations: bounds.list('spec.allowedAnnotations', spec?.allowedAnnotations, 'annotations', isListed),
      allowedClasses: bounds.classes('spec.storage.allowedClasses', storage?.allowedClasses, 'storageClasses'),
      allowedSnapshotClasses: bounds.classes(
        'spec.storage.allowedSnapshotClasses',
        storage?.allowedSnapshotClasses,
        'snapshotClasses',
      ),
      allowedEndpointRanges: ranges('allowedEndpointRanges', 'endpointRanges', isRangeAllowed),
      allowedExternalRanges: ranges('allowedExternalRanges', 'externalRanges', isInAny),
      allowedLoadBalancerPorts: bounds.all('loadBalancerPorts'),
      publishServices: unlessGivenUp(services?.publish),
    },
    imports: grantImports(bounds, spec?.imports),
    customResources: grantCustomResources(bounds, spec?.customResources),
    quota: withinReserved(bounds.amounts('spec.quota.hard', spec?.quota?.hard, 'quota', DEFAULT_QUOTA), reserved),
    plainQuota: withinReserved(bounds.amounts('', undefined, 'quota', DEFAULT_QUOTA), reserved),
    refused: [...bounds.refused, ...(shortfall ? [shortfall] : [])],
  };
}

/** For the condition `SettingsAllowed`. */
export function beyondAllowance(namespace: string, { refused }: Grant): NotReady | undefined {
  const message = `Left out until a NestedAllowance for namespace ${namespace} allows it: ${refused.join('; ')}`;
  return refused.length > 0 ? { reason: Fault.BeyondAllowance, message } : undefined;
}
