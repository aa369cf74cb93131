import * as Type from 'typebox/type';
import {
  choice,
  cidr,
  fields,
  hostOrAddress,
  labelMap,
  objectName,
  port,
  rules,
  text,
  textMap,
  valueOr,
} from './schema.js';

const typeIs = (...types: readonly string[]): string =>
  `(has(self.type) && self.type in [${types.map((type) => `'${type}'`).join(', ')}])`;

const ServiceSettings = fields(
  {
    annotations: textMap('Put on the Service.'),
    labels: labelMap('Put on the Service.'),
    nodePort: port('For NodePort and LoadBalancer. Default: the host picks one.'),
    loadBalancerClass: text('For LoadBalancer: the implementation to use.'),
    loadBalancerSourceRanges: Type.Array(cidr(), {
      description: 'For LoadBalancer: who may connect. Default: anyone.',
      maxItems: 256,
    }),
  },
  { description: 'Settings of the Service in front of the API server.' },
);

const ParentReference = Type.Object({
  name: objectName('The Gateway.'),
  namespace: Type.Optional(objectName("Default: the Cluster's.")),
  sectionName: Type.Optional(objectName('The listener. Default: all that fit.')),
});

const classOf = (self: string): string => valueOr(self, 'service.loadBalancerClass', '');

export const Exposure = fields(
  {
    type: choice(
      ['ClusterIP', 'NodePort', 'LoadBalancer', 'Ingress', 'TLSRoute'],
      'Default: ClusterIP, which is reached only from the host or by a port-forward.',
    ),
    host: hostOrAddress("The outside address. Default: the load balancer's, or for NodePort a host node's."),
    port: port('The outside port. Default: 443 for Ingress and TLSRoute, the node port for NodePort, else 6443.'),
    service: ServiceSettings,
    ingress: fields(
      {
        className: objectName("Default: the host's default IngressClass."),
        annotations: textMap('Put on the Ingress, over those that ask ingress-nginx and HAProxy for passthrough.'),
      },
      { description: 'For Ingress. The controller must pass TLS through.' },
    ),
    tlsRoute: fields(
      { parentRefs: Type.Array(ParentReference, { description: 'The Gateways.', minItems: 1, maxItems: 32 }) },
      { description: 'For TLSRoute. The listener must have TLS mode Passthrough.' },
    ),
  },
  {
    description: 'How the API server is reached from outside the host.',
    ...rules(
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
  },
);
export type Exposure = Type.Static<typeof Exposure>;
