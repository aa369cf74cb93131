import { DONE, type Result } from '../../kube/controller.js';
import { digest } from '../../kube/digest.js';
import { hasCode } from '../../kube/errors.js';
import type { KubeObject, ObjectName } from '../../kube/objects.js';
import { EVENTS, type Event, type Pod } from '../../kube/resources.js';
import { inTenantWords, originOf, originUid } from '../naming.js';
import { syncedOn } from '../pods/synced.js';
import { podWords } from '../pods/words.js';
import type { Loop, Tenant } from '../tenant.js';

interface Subject {
  readonly object: KubeObject;
  readonly reword: (text: string) => string;
}

/** The tenant object that a host event is about, if it is about one. */
function subjectOf(
  tenant: Tenant,
  { involvedObject: { kind, namespace, name = '', uid }, reason }: Event,
): Subject | undefined {
  const { home, caches, hostCaches } = tenant;
  const side = ({ Pod: 'pods', Service: 'services', PersistentVolumeClaim: 'claims' } as const)[
    kind as 'Pod' | 'Service' | 'PersistentVolumeClaim'
  ];
  const host = side && hostCaches[side].get({ namespace, name });
  const [origin] = host && host.metadata.uid === uid ? originOf(host) : [];
  const object = origin && caches[side].get(origin);
  if (!host || !object || (originUid(host) ?? object.metadata.uid) !== object.metadata.uid) return undefined;
  const pod = side === 'pods' ? caches.pods.get(origin) : undefined;
  if (!pod)
    return {
      object,
      reword: (text) => inTenantWords(text.replaceAll(name, origin.name), home, origin.namespace ?? '', []),
    };
  // The tenant's own scheduler has already said where a pod on a Machine went.
  return reason === 'Scheduled' && syncedOn(host as Pod)?.machine
    ? undefined
    : { object, reword: podWords(tenant, pod) };
}

/** Repeats the host's events about a tenant's objects in the tenant. */
export function eventLoop(tenant: Tenant): Loop {
  const { api, hostCaches } = tenant;

  async function reconcile(name: ObjectName): Promise<Result> {
    const event = hostCaches.events.get(name);
    const subject = event && subjectOf(tenant, event);
    if (!subject) return DONE;
    const { apiVersion, kind, metadata: about } = subject.object;
    const metadata = {
      namespace: about.namespace,
      name: `${about.name.slice(0, 200).replace(/[-.]+$/, '')}.${digest(name.name)}`,
    };
    const first = event.firstTimestamp ?? event.metadata.creationTimestamp;
    const latest = {
      message: subject.reword(event.message ?? ''),
      count: event.series?.count ?? event.count ?? 1,
      lastTimestamp: event.series?.lastObservedTime?.replace(/\.\d+Z$/, 'Z') ?? event.lastTimestamp ?? first,
    };
    const live = await api.get(EVENTS, metadata);
    if (live) {
      if (live.count !== latest.count) await api.patch(EVENTS, metadata, latest);
      return DONE;
    }
    const involvedObject = {
      apiVersion,
      kind,
      namespace: about.namespace,
      name: about.name,
      uid: about.uid,
      fieldPath: event.involvedObject.fieldPath,
    };
    const source = { component: event.source?.component ?? event.reportingComponent };
    await api
      .create(EVENTS, {
        metadata,
        involvedObject,
        source,
        type: event.type,
        reason: event.reason,
        firstTimestamp: first,
        ...latest,
      })
      .catch((error: unknown) => {
        // Its namespace is being deleted.
        if (!hasCode(error, 403, 404)) throw error;
      });
    return DONE;
  }

  return { name: 'events', workers: 2, reconcile, watch: (controller) => controller.watch(hostCaches.events) };
}
