import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { S3_KEYS } from '../../src/api/backup-storage.js';
import { storeFor } from '../../src/backup/store.js';
import { FOLDERS } from '../../src/backup/task.js';
import { recognizeNodeErrors } from '../support/in-process/backup-pod.js';
import { BUCKET, type S3, startS3 } from '../support/s3.js';
import { type Front, REGION, RIGHTS, startFront } from '../support/s3-front.js';

const folder = mkdtempSync(join(tmpdir(), 'capn-s3-rights-'));
let s3: S3;
let front: Front;

beforeAll(async () => {
  recognizeNodeErrors();
  s3 = await startS3();
  front = await startFront(s3, RIGHTS.objects);
  for (const key of [S3_KEYS.id, S3_KEYS.secret]) writeFileSync(join(folder, key), s3.env[key] ?? '');
});
afterAll(async () => {
  front?.close();
  rmSync(folder, { recursive: true });
  await s3?.stop();
});

/** A new one each time, as each Job has. */
function store(region?: string) {
  const storage = {
    s3: { endpoint: front.endpoint, bucket: BUCKET, region, secretName: 's3' },
    passphraseSecretName: 'passphrase',
  };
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
