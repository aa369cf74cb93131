import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { type Result, retryAfter } from '../../../kube/controller.js';
import { covers } from '../../../kube/covers.js';
import type { Informer } from '../../../kube/informer.js';
import { type KubeObject, namesOf, type ObjectName } from '../../../kube/objects.js';
import { isMirrored } from '../../naming.js';
import type { Loop, Tenant } from '../../tenant.js';
import { recordOf, withEdits, withoutEdits } from './edits.js';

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

const digestOf = ({ metadata }: KubeObject): string | undefined => metadata.annotations?.[APPLIED_ANNOTATION];

export function classLoop<T extends KubeObject>(tenant: Tenant, kind: ClassKind<T>): Loop {
  const { api } = tenant;
  const { inTenant, onHost } = kind;
  const shown = new Set<string>();
  const missingSince = new Map<string, number>();
  /** The mirrors that we have deleted, until their successors exist. */
  const replaced = new Map<string, T>();

  function offeredAs(name: string): T | undefined {
    const source = kind.aliases?.().get(name) ?? name;
    const offered = kind.isOffered(source) ? onHost.get({ name: source }) : undefined;
    return offered && { ...offered, metadata: { ...offered.metadata, name } };
  }

  /** Whether the tenant has chosen a default, among its own classes or the mirrors, that this one must not rival. */
  function hasChosenDefault(host: T): boolean {
    const returning = [...replaced.values()].filter(({ metadata }) => offeredAs(metadata.name));
    const isChoice = (one: T): boolean =>
      !isMirrored(one) || (!kind.isDefault?.(withoutEdits(one)) && kind.defaultFor?.(one) === kind.defaultFor?.(host));
    return [...inTenant.list(), ...returning].some((one) => kind.isDefault?.(one) && isChoice(one));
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
      if (shown.delete(name) || desired) replaced.set(name, live);
      await api.delete(inTenant.resource, live);
    }
    const wait = (missingSince.get(name) ?? 0) + REPLACEMENT_MILLISECONDS - tenant.now().getTime();
    if (desired && wait > 0) return retryAfter(wait);
    if (!desired) return;
    inTenant.remember(await api.create(inTenant.resource, withEdits(desired, replaced.get(name))));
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
