import { type Result, retryAfter } from '../../../kube/controller.js';
import { covers } from '../../../kube/covers.js';
import type { Informer } from '../../../kube/informer.js';
import { type KubeObject, namesOf, type ObjectName, prevailingDefault } from '../../../kube/objects.js';
import { isMirrored } from '../../naming.js';
import type { Loop, Tenant } from '../../tenant.js';
import { digestOf, recordOf, withEdits, withoutEdits, withoutMark, withRecord } from './edits.js';

// Time for a tenant that has deleted a mirrored class to put its own in that place.
const REPLACEMENT_MILLISECONDS = 10_000;

/** A kind of class that the host offers, and the tenant is shown. */
export interface ClassKind<T extends KubeObject> {
  readonly name: string;
  readonly inTenant: Informer<T>;
  readonly onHost: Informer<T>;
  /** It is given the host's name. */
  readonly isOffered: (name: string) => boolean;
  /** The host's class for each name that the tenant knows one by. Default: every class keeps its name. */
  readonly aliases?: () => ReadonlyMap<string, string>;
  readonly isDefault?: (object: T) => boolean;
  /** What a class can be the default for, where the kind has several defaults. */
  readonly defaultFor?: (object: T) => string;
  readonly mirror: (host: T, mayBeDefault: boolean) => T;
}

export function classLoop<T extends KubeObject>(tenant: Tenant, kind: ClassKind<T>): Loop {
  const { api } = tenant;
  const { inTenant, onHost } = kind;
  const shown = new Set<string>();
  const missingSince = new Map<string, number>();
  /** The mirrors that we have deleted, until their successors exist. */
  const replaced = new Map<string, T>();
  /** Those of them that the host has gone without. */
  const withdrawn = new WeakSet<T>();

  function offeredAs(name: string): T | undefined {
    const source = kind.aliases?.().get(name) ?? name;
    const offered = kind.isOffered(source) ? onHost.get({ name: source }) : undefined;
    return offered && { ...offered, metadata: { ...offered.metadata, name } };
  }

  // The mirrors that 0.1.0 made have no record.
  const recorded = (mirror: T): T => withRecord(mirror, kind.mirror(mirror, false));
  const areRivals = (a: T, b: T): boolean => kind.defaultFor?.(a) === kind.defaultFor?.(b);
  /** Whether the tenant has made it a default. */
  const isChoice = (one: T): boolean =>
    Boolean(kind.isDefault?.(one)) && !(isMirrored(one) && kind.isDefault?.(withoutEdits(recorded(one))));

  /** Whether the tenant has chosen a default, among its own classes or the mirrors, that this one must not rival. */
  function hasChosenDefault(host: T): boolean {
    const returning = [...replaced.values()].filter(({ metadata }) => offeredAs(metadata.name));
    return [...inTenant.list(), ...returning].some(
      (one) => isChoice(one) && (!isMirrored(one) || areRivals(one, host)),
    );
  }

  /** The newest default counts, so a successor inherits the mark only if no other choice was in force before it. */
  function predecessorOf(name: string): T | undefined {
    const earlier = replaced.get(name);
    if (!earlier || !isChoice(earlier)) return earlier;
    const rivals = inTenant
      .list()
      .filter((one) => one.metadata.name !== name && isChoice(one) && areRivals(one, earlier));
    const inForce = prevailingDefault(withdrawn.has(earlier) ? rivals : [...rivals, earlier]) ?? earlier;
    return inForce === earlier ? earlier : withoutMark(earlier);
  }

  async function reconcile({ name }: ObjectName): Promise<Result | void> {
    const live = inTenant.get({ name });
    const host = offeredAs(name);
    if (live || !host) missingSince.delete(name);
    if (live && live.metadata.uid !== replaced.get(name)?.metadata.uid) replaced.delete(name);
    if (!live && shown.delete(name) && host) missingSince.set(name, tenant.now().getTime());
    if (live && !isMirrored(live)) return;

    const desired = host && kind.mirror(host, !hasChosenDefault(host));
    if (live) {
      // Against what we last wrote, so that the tenant's own edits stand.
      if (desired && digestOf(live) === digestOf(desired)) {
        shown.add(name);
        const metadata = { annotations: recordOf(desired) };
        if (!covers(live.metadata, metadata)) await api.patch(inTenant.resource, live.metadata, { metadata });
        return;
      }
      // Most of a class cannot be edited, so the host's administrator too deletes one to change it.
      if (shown.delete(name) || desired) replaced.set(name, recorded(live));
      await api.delete(inTenant.resource, live);
    }
    const wait = (missingSince.get(name) ?? 0) + REPLACEMENT_MILLISECONDS - tenant.now().getTime();
    if (desired && wait > 0) return retryAfter(wait);
    const earlier = replaced.get(name);
    if (earlier && !desired) withdrawn.add(earlier);
    if (!desired) return;
    inTenant.remember(await api.create(inTenant.resource, withEdits(desired, predecessorOf(name))));
    replaced.delete(name);
  }

  const offers = (): ObjectName[] => [
    ...namesOf(onHost.list()),
    ...Array.from(kind.aliases?.().keys() ?? [], (name) => ({ name })),
  ];
  const all = (): ObjectName[] => [...namesOf(inTenant.list()), ...offers()];
  return {
    name: kind.name,
    reconcile,
    onSettings: all,
    subject: (name) => inTenant.get(name),
    watch: (controller) =>
      controller.watch(onHost).watch(inTenant).watchGroups(onHost, offers).watchGroups(inTenant, offers),
  };
}
