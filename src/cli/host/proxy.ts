import { isIP } from 'node:net';
import { canonicalAddress, cidrFamily, isWithin } from '../../kube/ranges.js';

function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*' || entry === host) return true;
  if (cidrFamily(entry)) return isIP(host) !== 0 && isWithin(canonicalAddress(host), entry);
  const [, name = '', wanted = port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  const suffix = name.replace(/^\*?\.?/, '.');
  return wanted === port && (name === host || (!isIP(host) && host.endsWith(suffix)));
}

/** The proxy that kubectl would use. It takes ranges in NO_PROXY, as clusters need and npm's libraries do not. */
export function proxyFor(server: string, environment: NodeJS.ProcessEnv): string | undefined {
  const url = new URL(server);
  const secure = url.protocol === 'https:';
  const setting = (name: string): string => environment[name.toUpperCase()] || environment[name] || '';
  const proxy = setting(secure ? 'https_proxy' : 'http_proxy');
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const direct = ['localhost', '127.0.0.0/8', '::1', ...setting('no_proxy').toLowerCase().split(',')];
  const port = url.port || (secure ? '443' : '80');
  if (!proxy || direct.some((entry) => entry.trim() && exempts(entry.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
