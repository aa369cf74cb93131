import { randomBytes } from 'node:crypto';
import type { NestedControlPlaneSpec } from '../api/nested-control-plane.js';

const KEY_NAME = /^key-\d+-[0-9a-f]+$/;
const KEY_SECRET = /^[A-Za-z0-9+/]{43}=$/;

/** With no secret, it stands for plain text. */
export interface RingKey {
  readonly name: string;
  readonly secret?: string;
}

/** The keys that Secrets in etcd may be under. The first one writes. */
export type Keyring = readonly RingKey[];

export const PLAIN: RingKey = { name: 'plain' };

/** Its name is stored with each Secret, so it differs from that of any key in any other tenant's backup. */
export function newKey(now: Date): RingKey {
  return { name: `key-${now.getTime()}-${randomBytes(4).toString('hex')}`, secret: randomBytes(32).toString('base64') };
}

const madeAt = ({ name }: RingKey): number => Number(name.split('-')[1] ?? 0);

/** Undefined for text that is no keyring. There is no reason given, since a parser's would quote the keys. */
export function parseKeyring(text: string): Keyring | undefined {
  const isKey = ({ name, secret }: RingKey): boolean =>
    secret === undefined ? name === PLAIN.name : KEY_NAME.test(name) && KEY_SECRET.test(secret);
  try {
    const ring = JSON.parse(text) as Keyring;
    return ring.length > 0 && ring.every(isKey) ? ring : undefined;
  } catch {
    return undefined;
  }
}

type EncryptionSettings = NonNullable<NonNullable<NestedControlPlaneSpec['apiServer']>['encryption']>;

/** The key that every Secret should end up under. */
export function wantedKey(ring: Keyring, { enabled = true, rotateAfter = '' }: EncryptionSettings, now: Date): RingKey {
  if (!enabled) return PLAIN;
  const [newest] = ring.filter(({ secret }) => secret).sort((a, b) => madeAt(b) - madeAt(a));
  const request = Date.parse(rotateAfter);
  return !newest || (request <= now.getTime() && request > madeAt(newest)) ? newKey(now) : newest;
}

/**
 * The ring after this one, for when every API server holds this one. A key reads before it writes, and the others go
 * only after a rewrite, so servers on two rings in a row always understand each other.
 */
export function nextRing(ring: Keyring, wanted: RingKey): { ring: Keyring; afterRewrite: boolean } | undefined {
  const others = ring.filter(({ name }) => name !== wanted.name);
  if (others.length === ring.length) return { ring: [...ring, wanted], afterRewrite: false };
  if (ring[0]?.name !== wanted.name) return { ring: [wanted, ...others], afterRewrite: false };
  return others.length > 0 ? { ring: [wanted], afterRewrite: true } : undefined;
}
