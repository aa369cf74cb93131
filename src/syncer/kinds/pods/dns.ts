import type { Pod, PodSpec } from '../../../kube/resources.js';

export function usesClusterDns({ spec }: Pod): boolean {
  if (spec?.hostNetwork) return spec.dnsPolicy === 'ClusterFirstWithHostNet';
  return spec?.dnsPolicy !== 'None' && spec?.dnsPolicy !== 'Default';
}

const fitting = (searches: readonly string[]): string[] =>
  searches.slice(0, 32).filter((_, index) => searches.slice(0, index + 1).join(' ').length <= 2048);

export interface DnsInputs {
  readonly dnsDomain: string;
  readonly dnsServer: string | undefined;
  readonly nodeSearchDomains?: readonly string[];
}

/** What a kubelet would write into the pod's resolv.conf, spelled out so that the host's DNS is left out. */
export function translateDns(
  pod: Pod,
  { dnsDomain: domain, dnsServer: server, nodeSearchDomains = [] }: DnsInputs,
): Pick<PodSpec, 'dnsPolicy' | 'dnsConfig'> {
  const { dnsPolicy, dnsConfig } = pod.spec ?? {};
  if (!usesClusterDns(pod)) return { dnsPolicy, dnsConfig };
  const options = [{ name: 'ndots', value: '5' }, ...(dnsConfig?.options ?? [])];
  const ofCluster = [`${pod.metadata.namespace}.svc.${domain}`, `svc.${domain}`, domain];
  const searches = [...ofCluster, ...nodeSearchDomains, ...(dnsConfig?.searches ?? [])];
  return {
    dnsPolicy: 'None',
    // A kubelet cuts these lists to their limits, where the API would refuse them.
    dnsConfig: {
      nameservers: [...new Set([...(server ? [server] : []), ...(dnsConfig?.nameservers ?? [])])].slice(0, 3),
      searches: fitting([...new Set(searches)]),
      options: [...new Map(options.map((option) => [option.name, option])).values()],
    },
  };
}
