import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { S3_KEYS } from '../../src/api/backup-storage.js';
import { storeFor } from '../../src/backup/store.js';
import { FOLDERS } from '../../src/backup/task.js';
import { recognizeNodeErrors } from '../support/in-process/backup-pod.js';
import { blocksOf } from '../support/manual.js';
import { BUCKET, type S3, startS3 } from '../support/s3.js';

// SeaweedFS stores the files. In front of it, this applies Amazon's rules for regions and for the manual's policy.

const REGION = 'eu-west-1';
const [policy = ''] = blocksOf('docs/how-to/backups.md', 'json');
const ALLOWED: string[] = JSON.parse(policy).Statement[0].Action;

function actionOf({ method, url = '' }: IncomingMessage): string {
  const { pathname, searchParams } = new URL(url, 'http://s3.test');
  if (!pathname.slice(BUCKET.length + 2)) return 's3:* on the bucket';
  const isPart = searchParams.has('uploadId');
  if (method === 'DELETE') return isPart ? 's3:AbortMultipartUpload' : 's3:DeleteObject';
  if (method === 'GET' || method === 'HEAD') return isPart ? 's3:ListMultipartUploadParts' : 's3:GetObject';
  return 's3:PutObject';
}

const folder = mkdtempSync(join(tmpdir(), 'capn-s3-rights-'));
let s3: S3;
const front = createServer((incoming, response) => {
  const refuse = (status: number, fields: string, headers = {}) =>
    incoming.resume().on('end', () => response.writeHead(status, headers).end(`<Error>${fields}</Error>`));
  if (!ALLOWED.includes(actionOf(incoming))) return refuse(403, '<Code>AccessDenied</Code><Message>Denied</Message>');
  if (!incoming.headers.authorization?.includes(`/${REGION}/`)) {
    const fields = `<Code>AuthorizationHeaderMalformed</Code><Message>Wrong region</Message><Region>${REGION}</Region>`;
    return refuse(400, fields, { 'x-amz-bucket-region': REGION });
  }
  const { method, url: path, headers } = incoming;
  return incoming.pipe(
    request({ host: '127.0.0.1', port: s3.port, method, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    ),
  );
});

beforeAll(async () => {
  recognizeNodeErrors();
  s3 = await startS3();
  await once(front.listen(0, '127.0.0.1'), 'listening');
  for (const key of [S3_KEYS.id, S3_KEYS.secret]) writeFileSync(join(folder, key), s3.env[key] ?? '');
});
afterAll(async () => {
  front.close().closeAllConnections();
  rmSync(folder, { recursive: true });
  await s3?.stop();
});

/** A new one each time, as each Job has. */
function store(region?: string) {
  const endpoint = `http://127.0.0.1:${(front.address() as AddressInfo).port}`;
  const storage = { s3: { endpoint, bucket: BUCKET, region, secretName: 's3' }, passphraseSecretName: 'passphrase' };
  return storeFor(storage, { ...FOLDERS, s3: folder });
}

test.each([
  [1, undefined],
  [17, undefined],
  [17, REGION],
])('a key with three rights on objects writes, reads and deletes %d MiB, given the region %s', async (size, region) => {
  const [file, sent, received] = [`a/${size}-${region}.age`, join(folder, 'sent'), join(folder, 'received')];
  const bytes = randomBytes(size << 20);
  writeFileSync(sent, bytes);
  await store(region).put(file, sent);
  await store(region).download(file, received);
  expect(readFileSync(received).equals(bytes)).toBe(true);
  await store(region).remove(file);
  await expect(s3.client.statObject(BUCKET, file)).rejects.toThrow(/Not Found/);
});

test('a region that was given is not replaced', async () => {
  await expect(store('us-east-2').remove('a/file.age')).rejects.toThrow(/cannot delete .*Wrong region/);
});
