import { DOMAIN } from '../api/labels.js';
import { secretText } from '../kube/objects.js';
import type { Secret, Service } from '../kube/resources.js';

// A web activator is a port of the syncer that stands in for one port of a Service behind an Ingress or a route. The
// manager opens it with a Secret in the hand-over namespace, which is named after the port. For each connection, the
// syncer asks the manager where it may go: only the manager can see who the client is, and which policies apply to it.
// The names of these objects and of their label are stored on hosts, and must not change.

/** On a web activator's Secret, EndpointSlice and NetworkPolicy: the tenant's ID. */
export const WEB_ACTIVATOR_LABEL = `${DOMAIN}/web-activator-of`;
/** Apart from those of the API's activators, so that neither kind can use up or inherit the other's. */
export const WEB_ACTIVATOR_PORTS = { first: 2000, count: 6000 } as const;

export const webActivatorName = (port: number): string => `web-${port}`;
export const webPortOf = ({ metadata }: Secret): number => Number(metadata.name.replace('web-', ''));

/** How long a connection is held, and how long after a wake a Service is waited for. */
export const WEB_HOLD_MILLISECONDS = 120_000;
/** How long an ingress controller may go on using an endpoint that has been removed. */
export const WEB_LINGER_MILLISECONDS = 60_000;
/** In one question. Each costs the manager some requests. */
export const MOST_CLIENTS = 32;

/** The data of a ConfigMap that belongs to the Secret. Each syncer replica has its own. */
export interface Question {
  /** New each time, so that no answer is older than the connection that it is used for. */
  readonly id: string;
  /** Addresses, with spaces between them. */
  readonly clients: string;
}

/** A port of one of the tenant's ready pods on the host. */
export interface Destination {
  readonly pod: { readonly namespace: string; readonly name: string };
  readonly address: string;
  readonly port: number;
}

export type Verdict = Destination | { readonly refusal: string };

export interface Answer {
  /** That of the question. */
  readonly id: string;
  /** By the client's address. A client that has none must wait. */
  readonly verdicts: Readonly<Record<string, Verdict>>;
}

/** In the Secret: the workload namespace. */
export const NAMESPACE_KEY = 'namespace';
/** In the Secret, if the activator is to answer a TLS handshake itself: the protocol that it offers. */
export const TLS_PROTOCOL_KEY = 'tls-protocol';
export const ANSWERS_KEY = 'answers.json';

/** By the name of each question's ConfigMap. */
export const answersIn = (secret: Secret): Partial<Record<string, Answer>> =>
  JSON.parse(secretText(secret, ANSWERS_KEY) || '{}') as Record<string, Answer>;

/** No pod has this label. A host Service selects it for a moment, to take its pods out of use before they stop. */
export const DRAINING_LABEL = `${DOMAIN}/draining`;

/** A host Service's selector, as it is when the Service is not being drained. */
export function undrainedSelector({ spec }: Service): Record<string, string> {
  const { [DRAINING_LABEL]: _draining, ...selector } = spec?.selector ?? {};
  return selector;
}
