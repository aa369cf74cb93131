import { isIPv6 } from 'node:net';
import type { Service } from '../../../kube/resources.js';
import { isApiService } from '../services/translate.js';

interface Link {
  readonly name: string;
  readonly address: string;
  readonly ports: NonNullable<NonNullable<Service['spec']>['ports']>;
}

const variable = (name: string): string => name.toUpperCase().replaceAll('-', '_');

function variablesOf({ name, address, ports }: Link): [string, string][] {
  const prefix = variable(name);
  const host = isIPv6(address) ? `[${address}]` : address;
  return [
    [`${prefix}_SERVICE_HOST`, address],
    ...ports.flatMap(({ name: portName, port, protocol = 'TCP' }, index): [string, string][] => {
      const url = `${protocol.toLowerCase()}://${host}:${port}`;
      const link = `${prefix}_PORT_${port}_${protocol}`;
      const first = { [`${prefix}_SERVICE_PORT`]: String(port), [`${prefix}_PORT`]: url };
      return Object.entries({
        ...(index === 0 && first),
        ...(portName && { [`${prefix}_SERVICE_PORT_${variable(portName)}`]: String(port) }),
        [link]: url,
        [`${link}_PROTO`]: protocol.toLowerCase(),
        [`${link}_PORT`]: String(port),
        [`${link}_ADDR`]: address,
      });
    }),
  ];
}

/** The variables that a kubelet gives a container: those of the API, and of the given Services. */
export function serviceVariables(apiAddress: string, services: readonly Service[]): Record<string, string> {
  const links = services.flatMap(({ metadata: { namespace, name }, spec }): Link[] => {
    const hasAddress = spec?.clusterIP && spec.clusterIP !== 'None';
    return hasAddress && !isApiService({ namespace, name })
      ? [{ name, address: spec.clusterIP ?? '', ports: spec.ports ?? [] }]
      : [];
  });
  const api = { name: 'kubernetes', address: apiAddress, ports: [{ name: 'https', port: 443 }] };
  return Object.fromEntries([api, ...links].flatMap(variablesOf));
}
