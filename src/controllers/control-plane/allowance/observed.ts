import { type ComponentSpec, OWN_VOLUME_PREFIX } from '../../../api/component.js';
import type { Exposure } from '../../../api/exposure.js';
import { DOMAIN } from '../../../api/labels.js';
import { API_PORT } from '../../../api/names.js';
import type { NestedControlPlane, NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { isListed } from '../../../isolation/patterns.js';
import type { Placement } from '../../../api/placement.js';
import { sameJson } from '../../../kube/digest.js';
import type { Claim, Ingress, PodTemplate, Service } from '../../../kube/resources.js';
import type { Workload } from '../../../kube/workloads.js';
import type { SettingsField } from '../components/definition.js';
import { exemptionOf, type ExposureState } from './accept.js';
import { allows, type Bounds } from './bounds.js';
import { COMPONENT_FIELDS, exposureNeeds, includes, type Need, withValuesOf, workloadNeeds } from './needs.js';

// For a control plane with no record of what was accepted, such as one from before allowances bounded it.
// Its owner can change its spec, but not the objects that the manager made from it, so only those count.

export type Workloads = Partial<Record<SettingsField, Workload>>;

function componentOf({ spec }: PodTemplate): ComponentSpec {
  const [container] = spec?.containers ?? [];
  const { tolerations, priorityClassName, affinity } = spec ?? {};
  const extraVolumes = (container?.volumeMounts ?? [])
    .filter(({ name }) => !name.startsWith(OWN_VOLUME_PREFIX))
    .map((mount) => ({ ...spec?.volumes?.find(({ name }) => name === mount.name), ...mount }));
  return {
    image: container?.image,
    resources: container?.resources,
    placement: { tolerations, priorityClassName, affinity } as Placement,
    extraVolumes,
  };
}

function observedSpec(
  { spec, metadata, status }: NestedControlPlane,
  workloads: Workloads,
  claim: Claim | undefined,
): NestedControlPlaneSpec {
  const templates = COMPONENT_FIELDS.flatMap((field) => workloads[field]?.spec?.template ?? []);
  const inAll = <Value>(of: (template: PodTemplate) => Value): Value | undefined => {
    const values = templates.map(of);
    return values.every((value) => sameJson(value, values[0])) ? values[0] : undefined;
  };
  const onPods = (field: 'labels' | 'annotations'): Record<string, string> => {
    const isAsked = ([key]: [string, string]): boolean => key in (spec.podMetadata?.[field] ?? {});
    const entries = templates.flatMap((template) => Object.entries(template.metadata?.[field] ?? {}));
    return Object.fromEntries(entries.filter((entry) => isAsked(entry) && !entry[0].startsWith(`${DOMAIN}/`)));
  };
  const components = Object.fromEntries(
    COMPONENT_FIELDS.map((field) => {
      const template = workloads[field]?.spec?.template;
      return [field, template && componentOf(template)];
    }),
  );
  // A stopped workload does not show its size. Then a spec that the manager has acted on is the best evidence.
  const countOf = (workload: Workload | undefined, asked: number | undefined): number | undefined =>
    workload?.spec?.replicas === 0 && status?.observedGeneration === metadata.generation
      ? asked
      : workload?.spec?.replicas || undefined;
  const etcdFlags = workloads.etcd?.spec?.template.spec?.containers[0]?.args ?? [];
  return {
    version: spec.version,
    replicas: countOf(workloads.apiServer, spec.replicas),
    imageRegistry: inAll((one) => /^(.+)\/(etcd|kube-[-a-z]+):[^/]+$/.exec(componentOf(one).image ?? '')?.[1]),
    placement: {
      tolerations: inAll((one) => componentOf(one).placement?.tolerations),
      priorityClassName: inAll((one) => one.spec?.priorityClassName),
    },
    podMetadata: { labels: onPods('labels'), annotations: onPods('annotations') },
    ...components,
    etcd: {
      ...components.etcd,
      members: countOf(workloads.etcd, spec.etcd?.members),
      quota: etcdFlags.find((flag) => flag.startsWith('--quota-backend-bytes='))?.split('=')[1],
      storage: { size: claim?.spec?.resources?.requests?.storage, className: claim?.spec?.storageClassName },
    },
  };
}

/** The spec, with what runs in place of each setting that is beyond the bounds and does not run. */
export function specAsItRuns(
  bounds: Bounds,
  controlPlane: NestedControlPlane,
  workloads: Workloads,
  claim: Claim | undefined,
): NestedControlPlaneSpec {
  const observed = observedSpec(controlPlane, workloads, claim);
  const had = workloadNeeds(bounds.namespace, observed);
  const runs = (need: Need): boolean =>
    had.some((one) => {
      if (need.path === 'imageRegistry') return one.field === 'images' && isListed(one.name, [need.name]);
      // A shared setting shows in the components that do not replace it.
      return one.path.endsWith(need.path) && includes(one, need);
    });
  const others = workloadNeeds(bounds.namespace, controlPlane.spec).filter((one) => !allows(bounds, one) && !runs(one));
  const paths = others.flatMap(({ path }) => path || []);
  return withValuesOf(controlPlane.spec, observed, paths);
}

export interface Routes {
  readonly service: Service | undefined;
  readonly ingress: Ingress | undefined;
  /** The name that its Ingress or TLSRoute serves. */
  readonly hostname: string | undefined;
}

/** The exposure of the spec, if the host has all of it that is beyond the bounds. */
export function exposureAsItRuns(bounds: Bounds, asked: Exposure | undefined, routes: Routes): ExposureState {
  const { service, ingress, hostname } = routes;
  const { labels, annotations } = service?.metadata ?? {};
  const type = service?.spec?.type as Exposure['type'];
  const loadBalancerClass = service?.spec?.loadBalancerClass;
  const nodePort = service?.spec?.ports?.find(({ port }) => port === API_PORT)?.nodePort;
  const had = [
    ...exposureNeeds({ type, service: { labels, annotations, nodePort, loadBalancerClass } }),
    ...exposureNeeds({
      type: 'Ingress',
      host: hostname,
      ingress: { className: ingress?.spec?.ingressClassName, annotations: ingress?.metadata.annotations },
    }),
  ];
  const beyond = exposureNeeds(asked).filter((need) => !allows(bounds, need));
  return beyond.every((need) => had.some((one) => one.path === need.path && includes(one, need)))
    ? { exposure: asked, exempt: beyond.map(exemptionOf) }
    : { exposure: undefined, exempt: [] };
}
