import type { JsonPatch } from '../../../kube/client.js';
import { covers } from '../../../kube/covers.js';
import { sameJson } from '../../../kube/digest.js';
import { isExtendedResource } from '../../../kube/requests.js';
import type { Container, Pod } from '../../../kube/resources.js';
import { hasRunOnceFinalizer, RUN_ONCE } from '../../../protocol/run-once.js';
import { passedKeys } from '../../annotations/passed.js';
import { isTenantKey } from '../../naming.js';
import { autoscalerKeys } from './autoscaler.js';
import { translateContainer } from './containers.js';
import { containersOf } from './references.js';
import { allowedTolerations, grantedIn } from './rights.js';
import { runsOnce } from './run-once.js';
import { isBuiltInCondition } from './status.js';
import { GATE, type Synced, syncedNow, syncedOn } from './synced.js';
import { followedAnnotations, followedLabels, type RunningPodInputs } from './translate.js';

// Each function gives the narrowest patch, or an empty one, so that what the host has added survives.

type Entries = Readonly<Record<string, string>>;

const pointer = (key: string): string => key.replaceAll('~', '~0').replaceAll('/', '~1');

function metadataChanges(field: 'labels' | 'annotations', host: Pod, wanted: Entries): JsonPatch {
  const held = host.metadata[field] ?? {};
  const path = (key: string): string => `/metadata/${field}/${pointer(key)}`;
  const passed = field === 'annotations' ? [...passedKeys(host), ...autoscalerKeys(host)] : [];
  const dropped = Object.keys(held).filter(
    (key) => (isTenantKey(key) || passed.includes(key)) && !Object.hasOwn(wanted, key),
  );
  const changed = Object.entries(wanted).filter(([key, value]) => held[key] !== value);
  return [
    ...dropped.map((key) => ({ op: 'remove' as const, path: path(key) })),
    ...changed.map(([key, value]) => ({ op: 'add' as const, path: path(key), value })),
  ];
}

/** The tenant's containers whose image (1) or resources (2) have changed, with their place in the host pod. */
function changedContainers(pod: Pod, host: Pod, part: 1 | 2): { path: string; wanted: Container; held: Container }[] {
  const before = syncedOn(host);
  if (!before) return [];
  const digestIn = ({ containers }: Synced, name: string): string | undefined =>
    containers.find(([one]) => one === name)?.[part];
  const now = syncedNow(pod, before);
  return (['initContainers', 'containers'] as const).flatMap((list) =>
    (host.spec?.[list] ?? []).flatMap((held, index) => {
      const wanted = pod.spec?.[list]?.find(({ name }) => name === held.name);
      const changed = wanted && digestIn(before, held.name) !== digestIn(now, held.name);
      return changed ? { path: `/spec/${list}/${index}`, wanted, held } : [];
    }),
  );
}

/** An extended resource cannot change, and the host pod may be without it on purpose. */
const resizable = (amounts: Entries = {}): Entries =>
  Object.fromEntries(Object.entries(amounts).filter(([name]) => !isExtendedResource(name)));

export function resizePatch(pod: Pod, host: Pod): JsonPatch {
  const before = syncedOn(host);
  const isPodResized = before && before.resources !== syncedNow(pod, before).resources;
  const ofPod = isPodResized ? [{ path: '/spec', wanted: pod.spec, held: host.spec }] : [];
  return [...ofPod, ...changedContainers(pod, host, 2)].flatMap(({ path, wanted, held }) => {
    const value = {
      requests: { ...held?.resources?.requests, ...resizable(wanted?.resources?.requests) },
      limits: { ...held?.resources?.limits, ...resizable(wanted?.resources?.limits) },
    };
    return covers(held?.resources, value) ? [] : { op: 'add' as const, path: `${path}/resources`, value };
  });
}

/** @param resized False if a resize was refused or must wait. It is then left on record as still to do. */
export function podPatch(pod: Pod, host: Pod, resized: boolean, inputs: RunningPodInputs): JsonPatch {
  const { rights } = inputs;
  const before = syncedOn(host) ?? syncedNow(pod, { placement: '' });
  const now = syncedNow(pod, before);
  const containers = now.containers.flatMap(([name, image, resources]) => {
    const earlier = before.containers.find(([one]) => one === name);
    // The gateway allows exec in every recorded container, so an ephemeral container must not claim the name of one of the host's.
    if (!earlier && containersOf(host).some((held) => held.name === name)) return [];
    return [[name, image, earlier && !resized ? earlier[2] : resources] as const];
  });
  const tolerated =
    before.tolerations !== now.tolerations && !before.machine
      ? (allowedTolerations(pod.spec?.tolerations, rights.pods.allowedTaints) ?? [])
      : undefined;
  const earlierTaints = before.granted?.taints.map((key) => ({ key })) ?? [];
  const granted = grantedIn({ ...before.granted, tolerations: [...earlierTaints, ...(tolerated ?? [])] });
  const patch = [
    ...metadataChanges('labels', host, followedLabels(pod, inputs)),
    ...metadataChanges(
      'annotations',
      host,
      followedAnnotations(pod, rights, { ...now, resources: (resized ? now : before).resources, granted, containers }),
    ),
  ];
  for (const { path, wanted } of changedContainers(pod, host, 1))
    patch.push({ op: 'add', path: `${path}/image`, value: wanted.image });
  if (runsOnce(pod) && !hasRunOnceFinalizer(host)) {
    patch.push({ op: 'add', path: '/metadata/finalizers', value: [...(host.metadata.finalizers ?? []), RUN_ONCE] });
  }
  const deadline = pod.spec?.activeDeadlineSeconds;
  if (deadline && deadline < (host.spec?.activeDeadlineSeconds ?? Number.POSITIVE_INFINITY)) {
    patch.push({ op: 'add', path: '/spec/activeDeadlineSeconds', value: deadline });
  }
  if (tolerated) {
    const held = host.spec?.tolerations ?? [];
    const added = tolerated.filter((wanted) => !held.some((one) => sameJson(one, wanted)));
    patch.push({ op: 'add', path: '/spec/tolerations', value: [...held, ...added] });
  }
  const gate = host.spec?.schedulingGates?.findIndex(({ name }) => name === GATE) ?? -1;
  if (gate >= 0 && !pod.spec?.schedulingGates?.length) {
    const path = `/spec/schedulingGates/${gate}`;
    patch.push({ op: 'test', path: `${path}/name`, value: GATE }, { op: 'remove', path });
  }
  return patch;
}

export function ephemeralPatch(pod: Pod, host: Pod, privileged = false): JsonPatch {
  const held = host.spec?.ephemeralContainers ?? [];
  const added = (pod.spec?.ephemeralContainers ?? [])
    .filter(({ name }) => !held.some((one) => one.name === name))
    .map((container) => translateContainer(pod, 'ephemeralContainers', container, syncedOn(host)?.machine, privileged));
  return added.length === 0 ? [] : [{ op: 'add', path: '/spec/ephemeralContainers', value: [...held, ...added] }];
}

/** Readiness gates are the one part of the status that flows down. */
export function readinessPatch(pod: Pod, host: Pod): JsonPatch {
  const held = host.status?.conditions ?? [];
  const gates = (pod.spec?.readinessGates ?? [])
    .map(({ conditionType }) => conditionType)
    .filter((type) => !isBuiltInCondition(type));
  const statusIn = (of: Pod, type: string): string | undefined =>
    of.status?.conditions?.find((one) => one.type === type)?.status;
  return gates.flatMap((type): JsonPatch => {
    const status = statusIn(pod, type);
    if (status === statusIn(host, type) || (!status && statusIn(host, type) !== 'True')) return [];
    const value = { type, status: status ?? 'False' };
    const index = held.findIndex((one) => one.type === type);
    if (index < 0) return held.length > 0 ? [{ op: 'add', path: '/status/conditions/-', value }] : [];
    const path = `/status/conditions/${index}`;
    return [
      { op: 'test', path: `${path}/type`, value: type },
      { op: 'replace', path, value },
    ];
  });
}
