import { APPLIED_ANNOTATION } from '../../api/labels.js';
import { DONE, type Result, retryAfter } from '../../kube/controller.js';
import type { ObjectName } from '../../kube/objects.js';
import { STORAGE_CLASSES } from '../../kube/resources.js';
import { namesOf } from '../caches.js';
import { isMirrored } from '../naming.js';
import type { Loop, Tenant } from '../tenant.js';
import { isClassAllowed, isDefaultClass, mirrorClass } from './translate.js';

// Time for a tenant that has deleted a mirrored class to put its own in that place.
const REPLACEMENT_MILLISECONDS = 10_000;

export function classLoop(tenant: Tenant): Loop {
  const { api, caches, shared } = tenant;
  const shown = new Set<string>();
  const missingSince = new Map<string, number>();

  async function reconcile({ name }: ObjectName): Promise<Result> {
    const { settings } = tenant;
    const live = caches.classes.get({ name });
    const host = settings.mirrorClasses && isClassAllowed(settings, name) ? shared.classes.get({ name }) : undefined;
    if (live || !host) missingSince.delete(name);
    if (!live && shown.delete(name) && host) missingSince.set(name, tenant.now().getTime());
    if (live && !isMirrored(live)) return DONE;

    const hasOwnDefault = caches.classes.list().some((one) => !isMirrored(one) && isDefaultClass(one));
    const wanted = host && mirrorClass(host, !hasOwnDefault);
    if (live) {
      // Against what we last wrote, so that the tenant's own edits stand until the host's class changes.
      if (live.metadata.annotations?.[APPLIED_ANNOTATION] === wanted?.metadata.annotations?.[APPLIED_ANNOTATION]) {
        shown.add(name);
        return DONE;
      }
      // Most of a class cannot be edited, and nothing is lost with one.
      shown.delete(name);
      await api.delete(STORAGE_CLASSES, live);
    }
    const wait = (missingSince.get(name) ?? 0) + REPLACEMENT_MILLISECONDS - tenant.now().getTime();
    if (wanted && wait > 0) return retryAfter(wait);
    if (wanted) caches.classes.remember(await api.create(STORAGE_CLASSES, wanted));
    return DONE;
  }

  const all = (): ObjectName[] => namesOf([...caches.classes.list(), ...shared.classes.list()]);
  return {
    name: 'classes',
    reconcile,
    onSettings: all,
    watch: (controller) =>
      controller.watch(shared.classes).watch(caches.classes, ({ metadata }) => [metadata, ...all()]),
  };
}
