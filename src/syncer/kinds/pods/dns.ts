import type { Pod, PodSpec } from '../../../kube/resources.js';

export function usesClusterDns({ spec }: Pod): boolean {
  if (spec?.hostNetwork) return spec.dnsPolicy === 'ClusterFirstWithHostNet';
  return spec?.dnsPolicy !== 'None' && spec?.dnsPolicy !== 'Default';
}

/** What a kubelet would write into the pod's resolv.conf, spelled out so that the host's DNS is left out. */
export function translateDns(
  pod: Pod,
  domain: string,
  server: string | undefined,
): Pick<PodSpec, 'dnsPolicy' | 'dnsConfig'> {
  const { dnsPolicy, dnsConfig } = pod.spec ?? {};
  if (!usesClusterDns(pod)) return { dnsPolicy, dnsConfig };
  const options = [{ name: 'ndots', value: '5' }, ...(dnsConfig?.options ?? [])];
  const searches = [`${pod.metadata.namespace}.svc.${domain}`, `svc.${domain}`, domain, ...(dnsConfig?.searches ?? [])];
  return {
    dnsPolicy: 'None',
    // A kubelet cuts these lists to their limits, where the API would refuse them.
    dnsConfig: {
      nameservers: [...new Set([...(server ? [server] : []), ...(dnsConfig?.nameservers ?? [])])].slice(0, 3),
      searches: [...new Set(searches)].slice(0, 32),
      options: [...new Map(options.map((option) => [option.name, option])).values()],
    },
  };
}

/** The field takes a DNS label only, so a dot in the pod's name becomes a dash. */
export function hostnameOf({ metadata, spec }: Pod): string {
  const label = metadata.name.slice(0, 63).replace(/[-.]+$/, '');
  return spec?.hostname ?? label.replaceAll('.', '-');
}
