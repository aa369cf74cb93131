import type { Controller } from '../../../kube/controller.js';
import { sameJson } from '../../../kube/digest.js';
import { namesOf } from '../../../kube/objects.js';
import type { Pod } from '../../../kube/resources.js';
import { requirementsOf } from '../../../kube/selectors.js';
import { counterpart } from '../../engine.js';
import { hostNamespaceKey, NAMESPACE_LABEL } from '../../naming.js';
import type { Tenant } from '../../tenant.js';

// A running pod's rules about other pods cannot change on the host, but the namespaces that they select can. So such a
// rule tests labels of host pods, which have those labels of their namespace that some pod's rule names.

/** The cache index `namespaceKeys`. A required affinity has done its work once the pod is placed. */
export function namespaceKeysOf({ spec }: Pod): string[] {
  const { podAffinity, podAntiAffinity } = spec?.affinity ?? {};
  const preferred = [podAffinity, podAntiAffinity].flatMap(
    (rules) => rules?.preferredDuringSchedulingIgnoredDuringExecution?.map((one) => one.podAffinityTerm) ?? [],
  );
  const terms = [...(podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []), ...preferred];
  return terms.flatMap(({ namespaceSelector }) => requirementsOf(namespaceSelector).map(({ key }) => key));
}

export function namespaceLabelsOf({ caches }: Tenant, pod: Pod): Record<string, string> {
  const labels = caches.namespaces.get({ name: pod.metadata.namespace ?? '' })?.metadata.labels ?? {};
  return Object.fromEntries(Object.entries(labels).filter(([key]) => caches.pods.has('namespaceKeys', key)));
}

/** The pods whose host pods lack a label of their namespace with such a key. */
export function lackingNamespaceLabels(tenant: Tenant, isNamed: (key: string) => boolean): Pod[] {
  const { caches, hostCaches } = tenant;
  return caches.namespaces.list().flatMap(({ metadata: { name, labels = {} } }) => {
    const wanted = Object.entries(labels)
      .flatMap(([key, value]) => (isNamed(key) ? [[hostNamespaceKey(key), value] as const] : []))
      .filter(([key]) => key !== NAMESPACE_LABEL);
    return (wanted.length > 0 ? caches.pods.lookUp('namespace', name) : []).filter(({ metadata }) => {
      const held = counterpart(tenant, hostCaches.pods, metadata)?.metadata.labels;
      return held && wanted.some(([key, value]) => held[key] !== value);
    });
  });
}

/** Reconciles the pods whose namespace's labels have changed, or have just been named by a rule. */
export function watchNamespaceLabels(tenant: Tenant, controller: Controller): void {
  const { caches } = tenant;
  caches.namespaces.onChange(({ metadata }, before) => {
    if (sameJson(before?.metadata.labels, metadata.labels)) return;
    const waiting = caches.pods.lookUp('state', 'pending').filter(({ spec }) => spec?.affinity);
    for (const name of namesOf([...caches.pods.lookUp('namespace', metadata.name), ...waiting]))
      controller.enqueue(name);
  });
  controller.watchGroups(
    caches.pods,
    (group) => (group ? namesOf(lackingNamespaceLabels(tenant, (key) => caches.pods.has('namespaceKeys', key))) : []),
    (pod) => (namespaceKeysOf(pod).length > 0 ? 'selects' : ''),
  );
}
