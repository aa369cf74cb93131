import { X509Certificate } from 'node:crypto';
import { isHostnameListed } from '../../../isolation/patterns.js';
import { keyOf, type ObjectName, secretText } from '../../../kube/objects.js';
import type { Secret } from '../../../kube/resources.js';
import { notAllowed, Refusal } from '../../refusal.js';

const FIRST_BLOCK = /^-----BEGIN CERTIFICATE-----\r?\n([A-Za-z0-9+/=\r\n]+\n)-----END CERTIFICATE-----\r?(\n|$)/;

/** Strictly, since a controller that skipped a block which we had read would serve the one after it. */
function leafOf(text: string): X509Certificate | undefined {
  const start = text.indexOf('-----BEGIN');
  const body = FIRST_BLOCK.exec(text.slice(start))?.[1]?.replaceAll(/\s/g, '');
  const bytes = Buffer.from(body ?? '', 'base64');
  if (bytes.toString('base64') !== body || (start > 0 && text[start - 1] !== '\n')) return undefined;
  try {
    return new X509Certificate(bytes);
  } catch {
    return undefined;
  }
}

/** A name with no dot, such as `localhost` or a title, is nobody's. */
function namesIn({ subject, subjectAltName }: X509Certificate): string[] {
  const entries = [...(subject ?? '').split(/\n| \+ /), ...(subjectAltName ?? '').split(', ')];
  const names = entries.flatMap((entry) => /^(?:CN=|DNS:|IP Address:)(.*)$/s.exec(entry)?.[1]?.toLowerCase() ?? []);
  return [...new Set(names)].filter((name) => name.includes('.') && name !== '127.0.0.1');
}

/**
 * Why a TLS Secret cannot be served. A controller shows its default certificate in place of one that is missing. Some
 * show a certificate for every name that is in it, whichever Ingress it came with.
 */
export function certificateRefusal(
  name: ObjectName,
  secret: Secret | undefined,
  allowedHostnames: readonly string[],
): Refusal | undefined {
  const leaf = secret?.data?.['tls.key'] ? leafOf(secretText(secret, 'tls.crt')) : undefined;
  if (!leaf)
    return new Refusal('Waiting', `The Secret ${keyOf(name)} must exist, with a certificate in tls.crt and a tls.key`);
  const foreign = namesIn(leaf).filter(
    (one) => !/^(\*\.)?[-_.a-z0-9]+$/.test(one) || !isHostnameListed(one, allowedHostnames),
  );
  const what = `The name ${foreign.join(', ')} in the certificate of Secret ${keyOf(name)}`;
  return foreign.length > 0 ? notAllowed(what, 'ingress.allowedHostnames') : undefined;
}
