import * as Type from 'typebox/type';
import * as schema from './schema.js';

export const EXPOSURE_TYPES = ['ClusterIP', 'NodePort', 'LoadBalancer', 'Ingress', 'TLSRoute'] as const;

const typeIs = (...types: readonly string[]): string =>
  `(has(self.type) && self.type in [${types.map((type) => `'${type}'`).join(', ')}])`;

const ServiceSettings = schema.section('These settings are for the Service in front of the API server.', {
  annotations: schema.textMap('These annotations are put on the Service.'),
  labels: schema.labelMap('These labels are put on the Service.'),
  port: schema.port(
    'A LoadBalancer has only this port. Default: 6443 and 443, or one free port on a host that opens them on its nodes.',
  ),
  nodePort: schema.port('A NodePort or LoadBalancer Service uses this node port. Default: the host picks one.'),
  loadBalancerClass: schema.text('A LoadBalancer Service uses the load balancer of this class.'),
  loadBalancerSourceRanges: schema.listOf(
    schema.cidr(),
    'Only these address ranges may connect to a LoadBalancer Service. Default: anyone may.',
  ),
});

const ParentReference = Type.Object({
  name: schema.objectName("This is the Gateway's name."),
  namespace: Type.Optional(schema.objectName("This is the Gateway's namespace. Default: the Cluster's namespace.")),
  sectionName: Type.Optional(
    schema.objectName('The route attaches to the listener of this name. Default: every listener that fits.'),
  ),
});

const classOf = (self: string): string => schema.valueOr(self, 'service.loadBalancerClass', '');

export const Exposure = schema.section(
  'These settings say how the API server is reached from outside the host.',
  {
    type: schema.choice(
      EXPOSURE_TYPES,
      'This chooses how the API server is exposed. Default: ClusterIP, which can be reached only from inside the host or by a port-forward.',
    ),
    host: schema.hostOrAddress(
      "Clients outside the host use this name or address. Default: the load balancer's address, or a host node's for NodePort.",
    ),
    port: schema.port(
      'Clients outside the host use this port. Default: 443 for Ingress and TLSRoute, the node port for NodePort, the port of a load balancer that has only one, and otherwise 6443.',
    ),
    service: ServiceSettings,
    ingress: schema.section(
      'These settings apply to the type Ingress. The ingress controller must support TLS passthrough.',
      {
        className: schema.objectName("The Ingress uses this IngressClass. Default: the host's default class."),
        annotations: schema.textMap(
          'These annotations are put on the Ingress. They override the ones with which the provider asks ingress-nginx and HAProxy for TLS passthrough.',
        ),
      },
    ),
    tlsRoute: schema.section(
      "These settings apply to the type TLSRoute. The Gateway's listener must have the TLS mode Passthrough.",
      {
        parentRefs: Type.Array(ParentReference, {
          description: 'The route attaches to these Gateways.',
          minItems: 1,
          maxItems: 32,
        }),
      },
    ),
  },
  schema.rules(
    {
      rule: `!${typeIs('Ingress', 'TLSRoute')} || (has(self.host) && !isIP(self.host))`,
      message: 'Ingress and TLSRoute route by name: set host to a DNS name',
      fieldPath: '.host',
    },
    {
      rule: `!${typeIs('TLSRoute')} || self.?tlsRoute.?parentRefs.hasValue()`,
      message: 'name the Gateway in tlsRoute.parentRefs',
      fieldPath: '.tlsRoute',
    },
    {
      rule: `!${typeIs('LoadBalancer')} || oldSelf.?type.orValue('') != 'LoadBalancer' || ${classOf('self')} == ${classOf('oldSelf')}`,
      message: 'a load balancer cannot change its class: set type to ClusterIP first, then back',
      fieldPath: '.service.loadBalancerClass',
    },
  ),
);
export type Exposure = Type.Static<typeof Exposure>;
