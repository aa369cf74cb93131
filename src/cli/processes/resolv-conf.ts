import { DNS_NAME_PATTERN } from '../../api/schema.js';

export interface SearchDomains {
  readonly clusterDomain?: string;
  /** Those that the kubelet has added from its own resolv.conf. */
  readonly nodeDomains: readonly string[];
}

/** Reads a pod's resolv.conf, whose search list is `<namespace>.svc.<domain> svc.<domain> <domain>` and then the node's. */
export function searchDomainsIn(resolvConf: string): SearchDomains {
  const listed = /^search\s+(.*)$/m.exec(resolvConf)?.[1]?.trim().split(/\s+/) ?? [];
  const searched = listed.map((entry) => entry.toLowerCase().replace(/\.$/, ''));
  // In a namespace named svc, the first entry begins with `svc.` too.
  const services = searched.findIndex(
    (entry, index) => entry.startsWith('svc.') && searched[index - 1]?.endsWith(`.${entry}`),
  );
  if (services < 0) return { nodeDomains: [] };
  // A kubelet passes on any text, but the host would refuse every pod that spelled out such a name.
  const isName = (entry: string): boolean => entry.length <= 253 && new RegExp(DNS_NAME_PATTERN).test(entry);
  return {
    clusterDomain: searched[services]?.slice('svc.'.length),
    nodeDomains: searched.slice(services + 2).filter(isName),
  };
}
