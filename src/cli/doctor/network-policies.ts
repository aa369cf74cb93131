import type { NetworkPolicy } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';

type Labels = Readonly<Record<string, string>> | undefined;
type Rule = NonNullable<NonNullable<NetworkPolicy['spec']>['ingress']>[number];

export interface Connection {
  readonly from: { readonly labels: Labels; readonly namespaceLabels: Labels; readonly sameNamespace: boolean };
  readonly to: { readonly labels: Labels; readonly port: number; readonly portName: string };
}

function admits({ from: peers = [], ports = [] }: Rule, { from, to }: Connection): boolean {
  const isPort = ({ protocol = 'TCP', port = to.port, endPort }: (typeof ports)[number]): boolean =>
    protocol === 'TCP' &&
    (typeof port === 'string' ? port === to.portName : port <= to.port && to.port <= (endPort ?? port));
  // Whether a range of addresses takes in pods is up to the network plugin, so it gets the benefit of the doubt.
  const isPeer = ({ ipBlock, namespaceSelector, podSelector }: (typeof peers)[number]): boolean =>
    !!ipBlock ||
    ((namespaceSelector ? matches(namespaceSelector, from.namespaceLabels) : from.sameNamespace) &&
      matches(podSelector, from.labels));
  return (ports.length === 0 || ports.some(isPort)) && (peers.length === 0 || peers.some(isPeer));
}

/** The policies of the destination pod's namespace that isolate it, if none of them allows the connection. */
export function blockingPolicies(policies: readonly NetworkPolicy[], connection: Connection): string[] {
  const isolating = policies.filter(
    ({ spec }) => (spec?.policyTypes?.includes('Ingress') ?? true) && matches(spec?.podSelector, connection.to.labels),
  );
  const isAdmitted = isolating.some(({ spec }) => spec?.ingress?.some((rule) => admits(rule, connection)));
  return isAdmitted ? [] : isolating.map(({ metadata }) => metadata.name);
}
