import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import type { Requester } from '../../protocol/activator.js';
import { HttpError, parseBody } from '../http.js';
import { ANONYMOUS } from './credentials.js';
import { requesterOf } from './use.js';

const text = Type.Optional(Type.String());
const User = Type.Object({ username: text, extra: Type.Optional(Type.Record(Type.String(), Type.Unknown())) });
const EventList = Type.Object({
  items: Type.Array(Type.Object({ verb: text, requestURI: text, userAgent: text, user: Type.Optional(User) })),
});

/** Returns a function that says whose use a batch of audit events shows. */
export function auditReader(): (body: string) => Set<Requester> {
  const isEventList = new Ajv().compile<Type.Static<typeof EventList>>(EventList);
  return (body) => {
    const list = parseBody(body);
    if (!isEventList(list)) throw new HttpError(400, 'the body is not a list of audit events');
    const requesters = list.items.map(({ verb = '', requestURI = '', userAgent = '', user }) =>
      requesterOf({
        user: user?.username ?? ANONYMOUS,
        isPod: user?.extra?.['authentication.kubernetes.io/pod-name'] !== undefined,
        userAgent,
        isRead: ['get', 'list', 'watch'].includes(verb),
        path: requestURI,
      }),
    );
    return new Set(requesters.filter((requester) => requester !== undefined));
  };
}
