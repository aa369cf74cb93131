import { expect, test } from '@jest/globals';
import { serviceVariables } from './service-links.js';

const service = (name: string, clusterIP?: string) => ({
  metadata: { namespace: 'default', name },
  spec: {
    clusterIP,
    ports: [
      { name: 'dns-udp', port: 53, protocol: 'UDP' },
      { name: 'web', port: 80 },
    ],
  },
});

test("the API's variables are a kubelet's, whatever its Service says, and names without an address have none", () => {
  const services = [service('kubernetes', '10.96.0.1'), service('headless', 'None'), service('external')];
  expect(serviceVariables('10.96.0.9', services)).toEqual({
    KUBERNETES_SERVICE_HOST: '10.96.0.9',
    KUBERNETES_SERVICE_PORT: '443',
    KUBERNETES_SERVICE_PORT_HTTPS: '443',
    KUBERNETES_PORT: 'tcp://10.96.0.9:443',
    KUBERNETES_PORT_443_TCP: 'tcp://10.96.0.9:443',
    KUBERNETES_PORT_443_TCP_PROTO: 'tcp',
    KUBERNETES_PORT_443_TCP_PORT: '443',
    KUBERNETES_PORT_443_TCP_ADDR: '10.96.0.9',
  });
});

test('the first port is the main one, and an IPv6 address has brackets in URLs only', () => {
  expect(serviceVariables('fd00::9', [service('my-db', 'fd00::1')])).toMatchObject({
    MY_DB_SERVICE_HOST: 'fd00::1',
    MY_DB_SERVICE_PORT_DNS_UDP: '53',
    MY_DB_PORT: 'udp://[fd00::1]:53',
    MY_DB_PORT_80_TCP: 'tcp://[fd00::1]:80',
  });
});
