import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createAuthority, issueCertificate } from '../../src/pki/certificate.js';
import { blocksOf } from './manual.js';
import { BUCKET, type S3 } from './s3.js';
import { TEST_ADDRESS } from './site.js';

// SeaweedFS stores the files. In front of it, this applies Amazon's rules for regions and for the manual's policy.

export const REGION = 'eu-west-1';
const [policy = ''] = blocksOf('docs/how-to/backups.md', 'json');
const [onObjects = [], onBucket = []] = (JSON.parse(policy).Statement as { Action: string[] }[]).map(
  ({ Action }) => Action,
);
export const RIGHTS = { objects: onObjects, all: [...onObjects, ...onBucket] };

function actionOf({ method, url = '' }: IncomingMessage): string {
  const { pathname, searchParams } = new URL(url, 'http://s3.test');
  if (!pathname.slice(BUCKET.length + 2)) {
    const isList =
      method === 'HEAD' || (method === 'GET' && !searchParams.has('location') && !searchParams.has('uploads'));
    return isList ? 's3:ListBucket' : 's3:* on the bucket';
  }
  const isPart = searchParams.has('uploadId');
  if (method === 'DELETE') return isPart ? 's3:AbortMultipartUpload' : 's3:DeleteObject';
  if (method === 'GET' || method === 'HEAD') return isPart ? 's3:ListMultipartUploadParts' : 's3:GetObject';
  return 's3:PutObject';
}

export interface Front {
  readonly endpoint: string;
  /** That of its certificate, if it has one. */
  readonly ca: string;
  readonly close: () => void;
}

export async function startFront(
  s3: S3,
  allowed: readonly string[],
  scheme: 'http' | 'https' = 'http',
  unwritablePaths?: RegExp,
): Promise<Front> {
  const listener: RequestListener = (incoming, response) => {
    const refuse = (status: number, fields: string, headers = {}) =>
      incoming.resume().on('end', () => response.writeHead(status, headers).end(`<Error>${fields}</Error>`));
    const action = actionOf(incoming);
    if (!allowed.includes(action) || (action === 's3:PutObject' && unwritablePaths?.test(incoming.url ?? '')))
      return refuse(403, '<Code>AccessDenied</Code><Message>Denied</Message>');
    if (!incoming.headers.authorization?.includes(`/${REGION}/`)) {
      const fields = `<Code>AuthorizationHeaderMalformed</Code><Message>Wrong region</Message><Region>${REGION}</Region>`;
      return refuse(400, fields, { 'x-amz-bucket-region': REGION });
    }
    const { method, url: path, headers } = incoming;
    return incoming.pipe(
      request({ host: TEST_ADDRESS, port: s3.port, method, path, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
      ),
    );
  };
  const validity = { now: new Date(), lifetimeSeconds: 86_400 };
  const authority = createAuthority('storage', validity);
  const identity = issueCertificate(
    authority,
    { commonName: 's3', usages: ['server'], altNames: [TEST_ADDRESS] },
    validity,
  );
  const server = scheme === 'https' ? createTlsServer(identity, listener) : createServer(listener);
  await once(server.listen(0, TEST_ADDRESS), 'listening');
  return {
    endpoint: `${scheme}://${TEST_ADDRESS}:${(server.address() as AddressInfo).port}`,
    ca: authority.cert,
    close: () => server.close().closeAllConnections(),
  };
}
