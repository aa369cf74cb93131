import { readFileSync } from 'node:fs';

function readIfPresent(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** The cluster domain in a pod's resolv.conf, whose search list holds `svc.<domain>`. */
export function clusterDomainIn(resolvConf: string): string | undefined {
  const searched = /^search\s+(.*)$/m.exec(resolvConf)?.[1]?.trim().split(/\s+/) ?? [];
  // In a namespace named svc, the first entry begins with `svc.` too.
  const services = searched.find(
    (entry, index) => entry.startsWith('svc.') && searched[index - 1]?.endsWith(`.${entry}`),
  );
  return services?.slice('svc.'.length).replace(/\.$/, '');
}

export const podDnsDomain = (): string | undefined => clusterDomainIn(readIfPresent('/etc/resolv.conf'));

export const podNamespace = (): string | undefined =>
  readIfPresent('/var/run/secrets/kubernetes.io/serviceaccount/namespace').trim() || undefined;
