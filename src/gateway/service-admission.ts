import { randomInt } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { Ajv } from 'ajv';
import type { Logger } from 'pino';
import * as Type from 'typebox/type';
import { mapOf } from '../api/schema.js';
import type { Client, JsonPatch } from '../kube/client.js';
import { type Clock, sleep } from '../kube/clock.js';
import { isConflict, messageOf } from '../kube/errors.js';
import { type Service, SERVICES, type ServiceSpec } from '../kube/resources.js';
import type { Handover } from '../protocol/handover.js';
import { isApiService, needsHost } from '../syncer/kinds/services/translate.js';
import { hostScopeOf } from '../syncer/naming.js';
import { HttpError, parseBody } from './http.js';
import { type Denial, denialOf, isWanted, releaseIfRefused, reserveMore, reserveNew } from './reservations.js';

const texts = Type.Optional(Type.Array(Type.String()));
const Spec = Type.Object({
  ports: Type.Optional(Type.Array(Type.Object({ protocol: Type.Optional(Type.String()) }), { maxItems: 1000 })),
  clusterIPs: texts,
  externalIPs: texts,
  loadBalancerIP: Type.Optional(Type.String()),
  ipFamilies: texts,
  selector: Type.Optional(Type.Object({}, { additionalProperties: Type.String() })),
});
const Review = Type.Object({
  request: Type.Object({
    uid: Type.String({ maxLength: 64 }),
    namespace: Type.String({ pattern: '^[a-z0-9][-a-z0-9]{0,62}$' }),
    dryRun: Type.Optional(Type.Boolean()),
    object: Type.Object({
      metadata: Type.Object({
        name: Type.Optional(Type.String()),
        generateName: Type.Optional(Type.String()),
        annotations: Type.Optional(mapOf(Type.String(), {})),
      }),
      spec: Spec,
    }),
    oldObject: Type.Optional(Type.Union([Type.Null(), Type.Object({ spec: Spec })])),
  }),
});

/** Runs a question with a connection of its own to the tenant. */
export type AskTenant = <Value>(handover: Handover, question: (tenant: Client) => Promise<Value>) => Promise<Value>;

interface AdmissionOptions {
  readonly host: Client;
  readonly askTenant: AskTenant;
  readonly now: Clock;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** With neither, the Service is not valid, and its API server says why. */
type AdmissionResult = { readonly spec?: ServiceSpec; readonly denial?: Denial };

// Long enough for the reservation of a request that has failed to go, and for the host's quota to notice.
const TIMEOUT_MILLISECONDS = 5000;
const RETRY_MILLISECONDS = 250;

const SERVICE_NAME = /^[a-z0-9][-a-z0-9]{0,62}$/;
const NAME_LETTERS = 'bcdfghjklmnpqrstvwxz2456789';

/** The API server would do this after admission, which is too late to reserve anything under that name. */
const generatedName = (prefix: string): string =>
  prefix.slice(0, 58) + Array.from({ length: 5 }, () => NAME_LETTERS[randomInt(NAME_LETTERS.length)]).join('');

/** Returns the function that answers one AdmissionReview of a Service. */
export function serviceAdmission(options: AdmissionOptions): (handover: Handover, body: string) => Promise<object> {
  const { host, askTenant, now, log, signal } = options;
  const ajv = new Ajv();
  const validate = ajv.compile<Type.Static<typeof Review>>(Review);

  async function reserve(handover: Handover, service: Service, old: ServiceSpec | undefined): Promise<AdmissionResult> {
    const { settings } = handover;
    const { metadata } = service;
    const isStillWanted = (reserved: Service): Promise<boolean> =>
      askTenant(handover, (tenant) => isWanted(tenant, metadata, reserved));
    const onReserved = (reserved: Service): void =>
      void releaseIfRefused(host, reserved, isStillWanted, signal).catch((error: unknown) => {
        if (!isConflict(error) && !signal.aborted)
          log.warn({ cluster: settings.cluster, cause: messageOf(error) }, 'cannot release a reservation');
      });
    const isDuplicate = async (): Promise<boolean> =>
      !old && !!(await askTenant(handover, (tenant) => tenant.get(SERVICES, metadata)));
    const scope = { host, hostScope: hostScopeOf(handover), rights: settings, now, isDuplicate, onReserved };
    const hasAddress = old && old.type !== 'ExternalName';
    const deadline = performance.now() + TIMEOUT_MILLISECONDS;
    for (;;) {
      try {
        return { spec: await (hasAddress ? reserveMore(scope, service, old) : reserveNew(scope, service)) };
      } catch (error) {
        const denial = denialOf(error);
        if (!denial) return {};
        if (!denial.isTransient || signal.aborted || performance.now() > deadline) return { denial };
      }
      await sleep(RETRY_MILLISECONDS, signal);
    }
  }

  async function admit(handover: Handover, service: Service, old: ServiceSpec | undefined): Promise<AdmissionResult> {
    // The API server makes its own Service again, at the address of the host's, when a user deletes it.
    if (isApiService(service.metadata) && !old) {
      const clusterIP = handover.settings.apiAddress;
      const ipFamilies = [isIPv6(clusterIP) ? 'IPv6' : 'IPv4'];
      return { spec: { ...service.spec, clusterIP, clusterIPs: [clusterIP], ipFamilies } };
    }
    const isOurs = SERVICE_NAME.test(service.metadata.name) && needsHost(service) && old?.clusterIP !== 'None';
    return isOurs ? reserve(handover, service, old) : {};
  }

  return async (handover, body) => {
    const review = parseBody(body);
    if (!validate(review))
      throw new HttpError(400, `not an AdmissionReview of a Service: ${ajv.errorsText(validate.errors)}`);
    const { uid, namespace, dryRun, object, oldObject } = review.request;
    const { generateName, annotations } = object.metadata;
    const name = object.metadata.name || (generateName ? generatedName(generateName) : '');
    const service = { metadata: { namespace, name, annotations }, spec: object.spec as ServiceSpec };
    const { spec, denial } = dryRun ? {} : await admit(handover, service, oldObject?.spec as ServiceSpec | undefined);
    const changes: JsonPatch = [
      { op: 'replace', path: '/spec', value: spec },
      { op: 'add', path: '/metadata/name', value: name },
    ];
    const patch = spec && { patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(changes)).toString('base64') };
    const response = denial ? { uid, allowed: false, status: denial.status } : { uid, allowed: true, ...patch };
    return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
  };
}
