import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import { TENANT_LABEL } from '../api/labels.js';
import { mapOf } from '../api/schema.js';
import type { Client } from '../kube/client.js';
import { hasCode, isConflict, messageOf } from '../kube/errors.js';
import { isDeleting } from '../kube/objects.js';
import { SERVICES, type Service, type ServiceSpec } from '../kube/resources.js';
import type { Home } from '../syncer/naming.js';
import { Refusal, withSetting } from '../syncer/refusal.js';
import { withAddresses, withNodePorts } from '../syncer/services/allocation.js';
import { needsHost, type ServiceRights, translateService } from '../syncer/services/translate.js';
import { parseBody } from './body.js';
import { Rejection } from './rejection.js';

const Review = Type.Object({
  request: Type.Object({
    uid: Type.String({ maxLength: 64 }),
    namespace: Type.String({ maxLength: 63 }),
    dryRun: Type.Optional(Type.Boolean()),
    object: Type.Object({
      metadata: Type.Object({
        name: Type.Optional(Type.String({ maxLength: 253 })),
        annotations: Type.Optional(mapOf(Type.String(), {})),
      }),
      spec: Type.Object({
        ports: Type.Optional(Type.Array(Type.Object({}))),
        clusterIPs: Type.Optional(Type.Array(Type.String())),
        externalIPs: Type.Optional(Type.Array(Type.String())),
        loadBalancerIP: Type.Optional(Type.String()),
        ipFamilies: Type.Optional(Type.Array(Type.String())),
        selector: Type.Optional(Type.Object({}, { additionalProperties: Type.String() })),
      }),
    }),
  }),
});

type Verdict = { readonly spec?: ServiceSpec } | { readonly denial: string };

/** What the user asked for stands. The host's choice fills the rest. */
function completed(asked: ServiceSpec, allocated: ServiceSpec): ServiceSpec {
  const addressed = asked.clusterIP || asked.clusterIPs?.length ? asked : withAddresses(asked, allocated);
  const filled = withNodePorts(addressed, allocated);
  return {
    ...addressed,
    ports: asked.ports?.map((port, index) => ({ ...port, nodePort: port.nodePort || filled.ports?.[index]?.nodePort })),
    healthCheckNodePort: asked.healthCheckNodePort || filled.healthCheckNodePort,
  };
}

/**
 * Gets the host Service, or creates it. One that exists is never changed, since this request may yet fail.
 * The syncer claims a new one once the tenant has stored its Service, and otherwise removes it.
 */
async function reserve(host: Client, home: Home, rights: ServiceRights, service: Service): Promise<Verdict> {
  const asked = service.spec ?? {};
  try {
    const wanted = translateService(home, service, rights);
    const existing = await host.get(SERVICES, wanted.metadata);
    if (!existing) return { spec: completed(asked, (await host.create(SERVICES, wanted)).spec ?? {}) };
    const fits =
      existing.metadata.labels?.[TENANT_LABEL] === home.id &&
      !isDeleting(existing) &&
      existing.spec?.ipFamilyPolicy === (asked.ipFamilyPolicy ?? 'SingleStack') &&
      (asked.ipFamilies ?? []).every((family, index) => existing.spec?.ipFamilies?.[index] === family);
    return fits ? { spec: completed(asked, existing.spec ?? {}) } : {};
  } catch (error) {
    // As on any cluster, a taken address or port, or a full quota, is refused on the spot. All else is told in an event.
    const taken =
      hasCode(error, 422) &&
      /is invalid: (.*spec\.(clusterIP|ports\[\d+\]\.nodePort|healthCheckNodePort).*)/.exec(messageOf(error));
    if (taken) return { denial: `the host, which allocates Service addresses and node ports, says: ${taken[1]}` };
    const full = hasCode(error, 403) && /exceeded quota.*/.exec(messageOf(error));
    if (full) return { denial: `the host has no room for it: ${withSetting(full[0])}` };
    if (error instanceof Refusal || isConflict(error) || hasCode(error, 400, 403, 422)) return {};
    throw error;
  }
}

/** Returns the function that answers one AdmissionReview of a Service. */
export function serviceAdmission(host: Client): (home: Home, rights: ServiceRights, body: string) => Promise<object> {
  const ajv = new Ajv();
  const validate = ajv.compile<Type.Static<typeof Review>>(Review);
  return async (home, rights, body) => {
    const review = parseBody(body);
    if (!validate(review))
      throw new Rejection(400, `not an AdmissionReview of a Service: ${ajv.errorsText(validate.errors)}`);
    const { uid, namespace, dryRun, object } = review.request;
    // A name that is still to be generated cannot be reserved. The syncer gives that Service its address.
    const { name = '', annotations } = object.metadata;
    const service = { metadata: { namespace, name, annotations }, spec: object.spec as ServiceSpec };
    const verdict =
      !dryRun && service.metadata.name && needsHost(service) ? await reserve(host, home, rights, service) : {};
    const patch =
      'spec' in verdict &&
      Buffer.from(JSON.stringify([{ op: 'replace', path: '/spec', value: verdict.spec }])).toString('base64');
    const response =
      'denial' in verdict
        ? { uid, allowed: false, status: { code: 422, reason: 'Invalid', message: verdict.denial } }
        : { uid, allowed: true, ...(patch && { patchType: 'JSONPatch', patch }) };
    return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
  };
}
