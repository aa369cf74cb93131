import { isIPv6 } from 'node:net';
import { API_PORT } from '../../api/names.js';
import { covers } from '../../kube/covers.js';
import { ENDPOINTS, type Service } from '../../kube/resources.js';
import type { Tenant } from '../tenant.js';
import { isHalfWay, readdress } from './readdress.js';

/** Points `default/kubernetes` at the host Service in front of the tenant's API server. */
export async function ensureApiService(tenant: Tenant, service: Service): Promise<void> {
  const { api, settings } = tenant;
  const ip = settings.apiAddress;
  if (service.spec?.clusterIP !== ip || isHalfWay(tenant, service)) {
    await readdress(tenant, service, { clusterIP: ip, clusterIPs: [ip], ipFamilies: [isIPv6(ip) ? 'IPv6' : 'IPv4'] });
  }
  // No traffic follows these, but monitoring finds the API server by them.
  const endpoints = {
    metadata: { namespace: 'default', name: 'kubernetes' },
    subsets: [{ addresses: [{ ip }], ports: [{ name: 'https', port: API_PORT, protocol: 'TCP' }] }],
  };
  if (!covers(await api.get(ENDPOINTS, endpoints.metadata), endpoints)) await api.apply(ENDPOINTS, endpoints);
}
