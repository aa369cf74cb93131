import type { Logger } from 'pino';
import type { Client } from '../../../kube/client.js';
import { backoff, eventLoopYielder, sleep } from '../../../kube/clock.js';
import type { Controller } from '../../../kube/controller.js';
import { digest } from '../../../kube/digest.js';
import { ApiError, hasCode, messageOf } from '../../../kube/errors.js';
import { keyOf, type KubeObject, type ObjectName } from '../../../kube/objects.js';
import { type Event, EVENTS, type Pod } from '../../../kube/resources.js';
import { originOf, originUid, withTenantNames } from '../../naming.js';
import type { Loop, Tenant } from '../../tenant.js';
import type { UncachedKind } from '../definition.js';
import { HOSTS_WRITER } from '../pods/hostname.js';
import { podMessageTranslator } from '../pods/status.js';
import { syncedOn } from '../pods/synced.js';

const WATCH_SECONDS = 300;

/**
 * The Events of a namespace, and then each change, until the signal. It reads only as fast as its reader and keeps
 * nothing: Events outlive their objects by an hour, so a tenant could fill a cache of them and not empty it.
 */
async function* streamEvents(
  client: Client,
  namespace: string,
  log: Logger,
  signal: AbortSignal,
): AsyncGenerator<Event> {
  const takeTurns = eventLoopYielder();
  let position: string | undefined;
  for (let failures = 0; !signal.aborted; ) {
    const started = performance.now();
    try {
      if (position === undefined) {
        let listed: string | undefined;
        for await (const { items, metadata } of client.pages(EVENTS, { namespace, signal })) {
          yield* items;
          listed = metadata.resourceVersion;
        }
        position = listed;
      }
      const options = { namespace, signal, resourceVersion: position ?? '', seconds: WATCH_SECONDS };
      for await (const { type, object } of client.watch(EVENTS, options)) {
        position = object.metadata.resourceVersion;
        if (type === 'ADDED' || type === 'MODIFIED') yield object;
        await takeTurns();
      }
    } catch (error) {
      // Our position has been compacted away, or the server may come back with restored data.
      if (hasCode(error, 410, 504) || !(error instanceof ApiError)) position = undefined;
      const isNews = failures === 0 && !signal.aborted && !hasCode(error, 410);
      log[isNews ? 'warn' : 'debug']({ kind: EVENTS.kind, cause: messageOf(error) }, 'watch interrupted');
    }
    failures = performance.now() - started > 5000 ? 0 : failures + 1;
    await sleep(backoff(failures, 50, 3000), signal);
  }
}

// Together these bound what a tenant's Events take of the memory that all tenants share.
const MOST_PENDING = 500;
const LONGEST_MESSAGE = 2048;
const GIVE_UP_MILLISECONDS = 60_000;

/** It keeps both ends, since the cause often comes last. */
const shortened = (text: string): string =>
  text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE / 2)}...${text.slice(-LONGEST_MESSAGE / 2)}` : text;

interface EventSubject {
  readonly object: KubeObject;
  readonly translateMessage: (text: string) => string;
}

/** The tenant object that a host event is about, if it is about one. */
function subjectOf(
  tenant: Tenant,
  { involvedObject: { kind, namespace, name = '', uid, fieldPath }, reason, type }: Event,
): EventSubject | undefined {
  const { hostScope, caches, hostCaches } = tenant;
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
      translateMessage: (text) =>
        withTenantNames(text.replaceAll(name, origin.name), hostScope, origin.namespace ?? '', []),
    };
  if (type === 'Normal' && fieldPath === `spec.initContainers{${HOSTS_WRITER}}`) return undefined;
  // The tenant's own scheduler has already said where a pod on a Machine went.
  return reason === 'Scheduled' && syncedOn(host as Pod)?.machine
    ? undefined
    : { object, translateMessage: podMessageTranslator(tenant, pod) };
}

/** The tenant's Event for one of the host's. Its size does not depend on what the tenant wrote. */
function translateEvent(event: Event, { object, translateMessage }: EventSubject): Event {
  const { apiVersion, kind } = object;
  const { namespace, name, uid } = object.metadata;
  const first = event.firstTimestamp ?? event.metadata.creationTimestamp;
  return {
    metadata: { namespace, name: `${name.slice(0, 200).replace(/[-.]+$/, '')}.${digest(event.metadata.name)}` },
    involvedObject: { apiVersion, kind, namespace, name, uid, fieldPath: event.involvedObject.fieldPath },
    source: { component: event.source?.component ?? event.reportingComponent },
    type: event.type,
    reason: event.reason,
    // Copied, since a slice keeps the whole text in memory.
    message: structuredClone(shortened(translateMessage(event.message ?? ''))),
    count: event.series?.count ?? event.count ?? 1,
    firstTimestamp: first,
    lastTimestamp: event.series?.lastObservedTime?.replace(/\.\d+Z$/, 'Z') ?? event.lastTimestamp ?? first,
  };
}

/** Repeats the host's events about a tenant's objects in the tenant. */
function eventLoop(tenant: Tenant): Loop {
  const { api, hostApi, hostScope, log } = tenant;
  const pending = new Map<string, Event>();
  const failingSince = new WeakMap<Event, number>();

  async function write(event: Event): Promise<void> {
    const { metadata, message, count, lastTimestamp } = event;
    const live = await api.get(EVENTS, metadata);
    if (!live) await api.create(EVENTS, event);
    else if (live.count !== count) await api.patch(EVENTS, metadata, { message, count, lastTimestamp });
  }

  async function reconcile(name: ObjectName): Promise<void> {
    const event = pending.get(keyOf(name));
    if (!event) return;
    try {
      await write(event);
    } catch (error) {
      const now = tenant.now().getTime();
      const since = failingSince.get(event) ?? now;
      failingSince.set(event, since);
      // Its namespace is being deleted, or it has held its place for long enough.
      const isOver = hasCode(error, 403, 404) || (error instanceof ApiError && now - since > GIVE_UP_MILLISECONDS);
      if (!isOver) throw error;
    }
    if (pending.get(keyOf(name)) === event) pending.delete(keyOf(name));
  }

  async function feed(controller: Controller, signal: AbortSignal): Promise<void> {
    for await (const event of streamEvents(hostApi, hostScope.namespace, log, signal)) {
      while (pending.size >= MOST_PENDING && !signal.aborted) await sleep(100, signal);
      if (signal.aborted) return;
      const subject = subjectOf(tenant, event);
      if (!subject) continue;
      const translated = translateEvent(event, subject);
      pending.set(keyOf(translated.metadata), translated);
      controller.enqueue(translated.metadata);
    }
  }

  function subject(name: ObjectName): KubeObject | undefined {
    const about = pending.get(keyOf(name))?.involvedObject;
    return about && { apiVersion: about.apiVersion, kind: about.kind, metadata: { ...about, name: about.name ?? '' } };
  }

  return { name: 'events', workers: 2, reconcile, feed, subject, watch: () => undefined };
}

export const events: UncachedKind = {
  type: 'uncached',
  resource: EVENTS,
  scope: 'Namespaced',
  verbs: ['list', 'watch'],
  loops: (tenant) => [eventLoop(tenant)],
};
