import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import type { Client } from '../kube/client.js';
import { keyOf } from '../kube/objects.js';
import { type Node, NODES } from '../kube/resources.js';
import type { Handover } from '../protocol/handover.js';
import { isOurNode } from '../syncer/kinds/nodes/edits.js';
import { syncedOn } from '../syncer/kinds/pods/synced.js';
import { hostScopeOf } from '../syncer/naming.js';
import { HttpError, parseBody } from './http.js';
import { proxiedNode } from './kubelet/paths.js';
import { parseKubeletRequest } from './kubelet-routes.js';
import { hostPodOf } from './pod-streams.js';
import type { AskTenant } from './service-admission.js';

const Review = Type.Object({
  request: Type.Object({
    uid: Type.String({ maxLength: 64 }),
    /** The Node's, perhaps with a scheme and a port. */
    name: Type.String(),
    object: Type.Object({ path: Type.String() }),
  }),
});

/** A user's own Node may lead elsewhere. All of the gateway's names for a tenant start with its ID. */
const leadsToGateway = ({ status }: Node, { id }: Handover): boolean =>
  !!status?.addresses?.some(({ address }) => address.toLowerCase().startsWith(`${id}.`));

/**
 * Returns the function that answers one AdmissionReview of `nodes/proxy`. A user's right to that may be for one Node,
 * and only here are both the Node and the pod named: all Nodes lead to the gateway, and an upgrade does not say which.
 */
export function nodeProxyAdmission(
  host: Client,
  askTenant: AskTenant,
): (handover: Handover, body: string) => Promise<object> {
  const ajv = new Ajv();
  const validate = ajv.compile<Type.Static<typeof Review>>(Review);

  async function denial(handover: Handover, name: string, path: string): Promise<string | undefined> {
    // The path has been decoded, and a `?` in it starts no query.
    const pod = parseKubeletRequest(path.replaceAll('?', '%3F'))?.pod;
    const found = pod && (await hostPodOf(host, hostScopeOf(handover), pod));
    if (found && name === (syncedOn(found)?.machine ?? found.spec?.nodeName)) return undefined;
    const node = await askTenant(handover, (tenant) => tenant.get(NODES, { name }));
    if (node && !isOurNode(node) && !leadsToGateway(node, handover)) return undefined;
    return pod ? `pod ${keyOf(pod)} is not on Node ${name}` : `a Node serves nothing at ${path}`;
  }

  return async (handover, body) => {
    const review = parseBody(body);
    if (!validate(review))
      throw new HttpError(400, `not an AdmissionReview of a Node's proxy: ${ajv.errorsText(validate.errors)}`);
    const { uid, name, object } = review.request;
    const node = proxiedNode(`/api/v1/nodes/${name}/proxy/`);
    const message = node ? await denial(handover, node, object.path) : `there is no Node ${name}`;
    const response = { uid, allowed: !message, status: message && { code: 404, reason: 'NotFound', message } };
    return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
  };
}
