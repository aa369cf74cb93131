import { createHash, randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { Decrypter } from 'age-encryption';
import { type Header, pack, unpack } from './archive.js';

const header: Header = {
  formatVersion: 1,
  namespace: 'team',
  cluster: 'demo',
  kubernetesVersion: 'v1.34.3',
  takenAt: '2030-01-01T00:00:00.000Z',
  revision: 7,
  keys: [{ name: 'plain' }],
};
const data = randomBytes(200_000);
const snapshot = Buffer.concat([data, createHash('sha256').update(data).digest()]);
const inPieces = (bytes: Buffer) => Readable.from([bytes.subarray(0, 5), bytes.subarray(5, -7), bytes.subarray(-7)]);
const packed = async (first: object, bytes = snapshot) => buffer(await pack('words', first as Header, inPieces(bytes)));
const file = await packed(header);

async function open(bytes: Buffer, passphrase = 'words') {
  const opened = await unpack(passphrase, inPieces(bytes));
  return { header: opened.header, isWhole: (await buffer(opened.snapshot)).equals(snapshot) };
}

test('a backup opens whole', async () => {
  expect(await open(file)).toEqual({ header, isWhole: true });
});

test('format 1 is a line of JSON and the snapshot, in an age file', async () => {
  const decrypter = new Decrypter();
  decrypter.addPassphrase('words');
  expect(
    Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), snapshot]).equals(await decrypter.decrypt(file)),
  ).toBe(true);
});

test.each([
  ['cut short', file.subarray(0, -20)],
  ['added to', Buffer.concat([file, Buffer.of(0)])],
  ['changed', Buffer.concat([file.subarray(0, 100_000), Buffer.from('changed'), file.subarray(100_007)])],
  ['something else', Buffer.from('no backup at all\n')],
])('a file that is %s is refused', async (_name, bytes) => {
  await expect(open(bytes)).rejects.toThrow('the file is damaged');
});

test('a wrong passphrase and a newer format are named', async () => {
  await expect(open(file, 'other')).rejects.toThrow('the passphrase is not the one');
  await expect(open(await packed({ formatVersion: 3 }))).rejects.toThrow('format 3, which needs a newer provider');
});

test('a snapshot that was cut short does not become a backup', async () => {
  await expect(packed(header, snapshot.subarray(0, -32))).rejects.toThrow("etcd's own checksum");
});
