import { isRangeAllowed } from '../../isolation/allow-rules.js';
import type { TenantSettings } from '../../protocol/handover.js';
import type { Import } from '../../api/host-access.js';
import { isHostnameListed, isListed } from '../../isolation/patterns.js';
import { sameJson } from '../../kube/digest.js';
import { keyOf } from '../../kube/objects.js';
import { isInAny } from '../../kube/ranges.js';
import { copyKey, targetOf } from '../cluster/imports.js';
import type { Grant } from './grant.js';

// Nothing here gives a right, and a value that equals the grant comes back unchanged. So the NestedCluster's own
// reconciler, which writes the grant, is never contradicted.

type Narrow<Value> = (current: Value, granted: Value) => Value;
/** A right that is added to a grant does not compile until it can be taken away. */
type NarrowingTable<Rights> = { readonly [Field in keyof Required<Rights>]: Narrow<Rights[Field]> };

function byField<Rights extends object>(table: NarrowingTable<Rights>): Narrow<Rights> {
  const fields = Object.keys(table) as (keyof Rights)[];
  return (current, granted) => ({
    ...current,
    ...Object.fromEntries(fields.map((field) => [field, table[field](current[field], granted[field])])),
  });
}

/** For patterns or ranges, of which two either nest or do not meet. */
function overlap<Item>(isWithin: (item: Item, others: Item[]) => boolean): Narrow<Item[]> {
  return (current, granted) => {
    const kept = current.filter((item) => isWithin(item, granted));
    return [...kept, ...granted.filter((item) => isWithin(item, current) && !isWithin(item, kept))];
  };
}

const names = overlap<string>(isListed);
const ranges = overlap<string>(isInAny);
const openedRanges = overlap<string>(isRangeAllowed);
/** No list means every class. */
const classes: Narrow<string[] | undefined> = (current, granted) =>
  current && granted ? names(current, granted) : (current ?? granted);
/** No value means true. */
const onByDefault: Narrow<boolean | undefined> = (current, granted) => (granted === false ? false : current);

export const narrowNetwork = byField<TenantSettings['network']>({
  isolated: (current, granted) => current || granted,
  allowInternet: onByDefault,
  allowedEgressRanges: openedRanges,
  allowedEgressNamespaces: names,
  allowedIngressRanges: ranges,
});

const narrowRights = byField<Grant['settings']>({
  pods: byField<TenantSettings['pods']>({
    allowPrivileged: (current, granted) => current && granted,
    allowedRuntimeClasses: names,
    allowedTaints: names,
    priorityClasses: (current, granted) =>
      Object.fromEntries(Object.entries(current).filter(([name, hostClass]) => granted[name] === hostClass)),
    // The labels are the allowance's, and not the tenant's.
    serviceAccounts: (current, granted) =>
      granted.filter((one) => current.some((own) => sameJson({ ...own, podLabels: one.podLabels }, one))),
  }),
  network: narrowNetwork,
  ingress: byField<TenantSettings['ingress']>({
    allowedHostnames: overlap<string>(isHostnameListed),
    allowedClasses: classes,
    allowedGateways: overlap((gateway, others) => others.map(keyOf).includes(keyOf(gateway))),
  }),
  limits: byField<TenantSettings['limits']>({ objects: Math.min, bytes: Math.min, requestsPerSecond: Math.min }),
  allowedAnnotations: names,
  allowedClasses: classes,
  allowedSnapshotClasses: classes,
  allowedEndpointRanges: openedRanges,
  allowedExternalRanges: ranges,
  publishServices: onByDefault,
  // No NestedCluster asks for these. They are the allowances' own list.
  allowedLoadBalancerPorts: (current, granted) => current && granted,
});

/**
 * The settings that a tenant has, less all that the grant lacks.
 * @param imported The imports that the settings were made from. They name only where each one goes.
 */
export function narrowSettings(current: TenantSettings, grant: Grant, imported: readonly Import[]): TenantSettings {
  const rights = narrowRights(current, grant.settings);
  const imports = imported.filter((one) => grant.imports.some((granted) => sameJson(granted, one)));
  return {
    ...current,
    ...rights,
    routeKind: rights.ingress.allowedGateways.length > 0 ? current.routeKind : undefined,
    customKinds: current.customKinds.flatMap((kind) => {
      const granted = grant.customResources.find(({ name }) => name === kind.definition);
      return granted ? { ...kind, references: granted.references } : [];
    }),
    importedCopies: current.importedCopies.filter((key) => imports.some((one) => copyKey(one) === key)),
    importedServices: current.importedServices.filter(({ target, hostNamespace }) =>
      imports.some(
        (one) => one.kind === 'Service' && one.namespace === hostNamespace && keyOf(targetOf(one)) === keyOf(target),
      ),
    ),
  };
}
