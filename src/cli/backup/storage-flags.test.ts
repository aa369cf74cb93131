import { expect, test } from '@jest/globals';
import { storageOf } from './storage-flags.js';

const secrets = { s3Secret: 'keys', passphraseSecret: 'words' };

test.each([
  ['https://s3.example.com/bucket', 'https://s3.example.com', undefined],
  ['https://s3.example.com/bucket/', 'https://s3.example.com', undefined],
  ['http://[::1]:8333/bucket/a/b/', 'http://[::1]:8333', 'a/b'],
])('%s', (s3, endpoint, prefix) => {
  expect(storageOf({ s3, ...secrets })).toEqual({
    s3: { endpoint, bucket: 'bucket', secretName: 'keys' },
    prefix,
    passphraseSecretName: 'words',
  });
});

test.each([
  [{}, 'no storage is given'],
  [{ claim: 'a', s3: 'https://a/b' }, 'not both'],
  [{ claim: 'a' }, '--passphrase-secret'],
  [{ s3: 's3://bucket', ...secrets }, 'must be a URL'],
  [{ s3: 'https://a/b', passphraseSecret: 'a' }, '--s3-secret'],
])('%j is refused', (flags, cause) => {
  expect(() => storageOf(flags)).toThrow(cause);
});
