import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import type { Client } from '../kube/client.js';
import { keyOf } from '../kube/objects.js';
import { syncedOn } from '../syncer/kinds/pods/synced.js';
import type { HostScope } from '../syncer/naming.js';
import { HttpError, parseBody } from './http.js';
import { proxiedNode } from './kubelet/paths.js';
import { parseKubeletRequest } from './kubelet-routes.js';
import { hostPodOf } from './pod-streams.js';

const Review = Type.Object({
  request: Type.Object({
    uid: Type.String({ maxLength: 64 }),
    /** The Node's, perhaps with a scheme and a port. */
    name: Type.String(),
    object: Type.Object({ path: Type.String() }),
  }),
});

/**
 * Returns the function that answers one AdmissionReview of `nodes/proxy`. A user's right to that may be for one Node,
 * and only here are both the Node and the pod named: all Nodes lead to the gateway, and an upgrade does not say which.
 */
export function nodeProxyAdmission(host: Client): (hostScope: HostScope, body: string) => Promise<object> {
  const ajv = new Ajv();
  const validate = ajv.compile<Type.Static<typeof Review>>(Review);

  async function denial(hostScope: HostScope, name: string, path: string): Promise<string | undefined> {
    // The path has been decoded, and a `?` in it starts no query.
    const pod = parseKubeletRequest(path.replaceAll('?', '%3F'))?.pod;
    if (!pod) return `a Node serves nothing at ${path}`;
    const node = proxiedNode(`/api/v1/nodes/${name}/proxy/`);
    const found = await hostPodOf(host, hostScope, pod);
    const isThere = node && found && node === (syncedOn(found)?.machine ?? found.spec?.nodeName);
    return isThere ? undefined : `pod ${keyOf(pod)} is not on Node ${node ?? name}`;
  }

  return async (hostScope, body) => {
    const review = parseBody(body);
    if (!validate(review))
      throw new HttpError(400, `not an AdmissionReview of a Node's proxy: ${ajv.errorsText(validate.errors)}`);
    const { uid, name, object } = review.request;
    const message = await denial(hostScope, name, object.path);
    const response = { uid, allowed: !message, status: message && { code: 404, reason: 'NotFound', message } };
    return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
  };
}
