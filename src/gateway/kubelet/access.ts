import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { TLSSocket } from 'node:tls';
import type * as k8s from '@kubernetes/client-node';
import type { Stored, Wire } from '../../kube/objects.js';
import { resource } from '../../kube/resources.js';
import type { Handover } from '../../protocol/handover.js';
import { HttpError } from '../http.js';
import type { AskTenant } from '../service-admission.js';
import { sharedReads } from './shared-reads.js';

type User = Wire<k8s.V1UserInfo>;

const TOKEN_REVIEWS = resource<Stored<k8s.V1TokenReview>>('authentication.k8s.io/v1', 'TokenReview');
const ACCESS_REVIEWS = resource<Stored<k8s.V1SubjectAccessReview>>('authorization.k8s.io/v1', 'SubjectAccessReview');
const UNNAMED = { name: '' };

// How long a change to a token or a role may take to count. A kubelet's default is up to five minutes.
const REVIEWS = { milliseconds: 10_000, bytes: 4 << 20 };

/** Both throw unless the tenant's own API server agrees. */
export interface KubeletAccess {
  readonly authenticate: (handover: Handover, incoming: IncomingMessage) => Promise<User>;
  /** @param subresources Any one of them is enough. */
  readonly authorize: (handover: Handover, user: User, node: string, subresources: readonly string[]) => Promise<void>;
}

const keyFor = (...parts: unknown[]): string => createHash('sha256').update(JSON.stringify(parts)).digest('base64');

function certifiedUser(socket: TLSSocket): User | undefined {
  const { CN = [], O = [] } = (socket.authorized && socket.getPeerCertificate().subject) || {};
  const username = [CN].flat().at(-1);
  return username ? { username, groups: [...[O].flat(), 'system:authenticated'] } : undefined;
}

/** Decides on a caller that dials a Node itself, as a kubelet in webhook mode does. */
export function kubeletAccess(askTenant: AskTenant): KubeletAccess {
  const users = sharedReads<User | undefined>(REVIEWS);
  const decisions = sharedReads<boolean>(REVIEWS);

  function userOf(handover: Handover, token: string): Promise<User | undefined> {
    return users(keyFor(handover.id, token), async () => {
      const review = { metadata: UNNAMED, spec: { token } };
      const { status } = await askTenant(handover, (api) => api.create(TOKEN_REVIEWS, review));
      return status?.authenticated ? status.user : undefined;
    });
  }

  function mayGet(handover: Handover, user: User, name: string, subresource: string): Promise<boolean> {
    const { username, uid, groups, extra } = user;
    const resourceAttributes = { verb: 'get', version: 'v1', resource: 'nodes', subresource, name };
    const spec = { user: username, uid, groups, extra, resourceAttributes };
    return decisions(keyFor(handover.id, spec), async () => {
      const { status } = await askTenant(handover, (api) => api.create(ACCESS_REVIEWS, { metadata: UNNAMED, spec }));
      return status?.allowed === true;
    });
  }

  return {
    async authenticate(handover, { socket, headers }) {
      const token = /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
      const user = certifiedUser(socket as TLSSocket) ?? (token ? await userOf(handover, token) : undefined);
      if (!user) throw new HttpError(401, 'Unauthorized');
      return user;
    },
    async authorize(handover, user, node, subresources) {
      for (const subresource of subresources) if (await mayGet(handover, user, node, subresource)) return;
      throw new HttpError(403, `Forbidden: ${user.username} may not get nodes/${subresources[0]} of Node ${node}`);
    },
  };
}
