import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { Decrypter, Encrypter } from 'age-encryption';
import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import { messageOf } from '../kube/errors.js';

// A backup is an age file. Inside are one line of JSON, the header, and then etcd's snapshot.

export const FORMAT_OF_OBJECTS = 1;
/** The same file, with a list of volumes beside it. A provider that would overlook those refuses it. */
export const FORMAT_WITH_VOLUMES = 2;

const Header = Type.Object({
  formatVersion: Type.Integer({ minimum: FORMAT_OF_OBJECTS, maximum: FORMAT_WITH_VOLUMES }),
  namespace: Type.String(),
  cluster: Type.String(),
  kubernetesVersion: Type.String(),
  takenAt: Type.String(),
  revision: Type.Integer(),
  keys: Type.Array(Type.Object({ name: Type.String(), secret: Type.Optional(Type.String()) }), { minItems: 1 }),
});

export type Header = Type.Static<typeof Header>;
export type Bytes = AsyncIterable<Uint8Array>;

// 64 MiB of memory for scrypt. age's default would need four times that.
const WORK_FACTOR = 16;
const DIGEST_BYTES = 32;
const LONGEST_HEADER = 65_536;

const toWeb = (bytes: Bytes | Uint8Array[]): ReadableStream<Uint8Array> =>
  Readable.toWeb(Readable.from(bytes, { objectMode: false }), {
    strategy: { highWaterMark: 4 },
  }) as ReadableStream<Uint8Array>;

/** Passes a snapshot on, and throws at its end unless its last 32 bytes are the digest of the rest, as etcd makes them. */
async function* checked(snapshot: Bytes): Bytes {
  const hash = createHash('sha256');
  let tail = Buffer.alloc(0);
  for await (const chunk of snapshot) {
    const joined = Buffer.concat([tail, chunk]);
    hash.update(joined.subarray(0, -DIGEST_BYTES));
    tail = joined.subarray(-DIGEST_BYTES);
    yield chunk;
  }
  if (!hash.digest().equals(tail)) throw new Error("the snapshot does not match etcd's own checksum");
}

export function encrypted(passphrase: string, contents: Bytes | Uint8Array[]): Promise<Bytes> {
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  encrypter.setScryptWorkFactor(WORK_FACTOR);
  return encrypter.encrypt(toWeb(contents));
}

export function pack(passphrase: string, header: Header, snapshot: Bytes): Promise<Bytes> {
  async function* contents(): Bytes {
    yield Buffer.from(`${JSON.stringify(header)}\n`);
    yield* checked(snapshot);
  }
  return encrypted(passphrase, contents());
}

export async function* decrypted(passphrase: string, file: Bytes): Bytes {
  const decrypter = new Decrypter();
  decrypter.addPassphrase(passphrase);
  try {
    yield* await decrypter.decrypt(toWeb(file));
  } catch (error) {
    const cause = messageOf(error);
    throw new Error(
      cause.includes('no identity matched')
        ? 'the passphrase is not the one that the file was made with'
        : `the file is damaged, or is not a backup (${cause})`,
      { cause: error },
    );
  }
}

function parseHeader(line: string): Header {
  let header: { formatVersion?: unknown } | undefined;
  try {
    header = JSON.parse(line) as typeof header;
  } catch {
    // The parser's message would quote the keys.
  }
  if (typeof header?.formatVersion === 'number' && header.formatVersion > FORMAT_WITH_VOLUMES) {
    throw new Error(`the file has format ${header.formatVersion}, which needs a newer provider`);
  }
  if (!new Ajv().validate<Header>(Header, header)) throw new Error('the file is not a backup: it has no header');
  return header;
}

/** Nothing about the file is known to be whole until `snapshot` has been read to its end. */
export async function unpack(passphrase: string, file: Bytes): Promise<{ header: Header; snapshot: Bytes }> {
  const chunks = decrypted(passphrase, file)[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (!start.includes('\n') && start.length < LONGEST_HEADER) {
    const next = await chunks.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  const end = start.indexOf('\n');
  async function* rest(): Bytes {
    yield start.subarray(end + 1);
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  return { header: parseHeader(start.subarray(0, Math.max(end, 0)).toString()), snapshot: checked(rest()) };
}
