import type { KubeObject } from './objects.js';

// Others can write these texts too, so one that is missing or is not JSON counts as none.

export function jsonOrNone(text: string | undefined): unknown {
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

export const jsonAnnotation = ({ metadata }: KubeObject, key: string): unknown =>
  jsonOrNone(metadata.annotations?.[key]);

/** The claims of a JWT, which is not verified. */
export const tokenClaims = (token: string): unknown =>
  jsonOrNone(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
