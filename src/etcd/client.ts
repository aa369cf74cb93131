import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { type Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { SecureContext } from 'node:tls';
import { ETCD_PORT } from '../api/names.js';

// etcd's JSON form writes a 64-bit number as a string, and leaves out what is zero, false or empty.

export interface WireMember {
  readonly ID: string;
  /** Absent until the member has started. */
  readonly name?: string;
  readonly peerURLs: readonly string[];
  readonly isLearner?: boolean;
}

export interface WireAlarm {
  readonly memberID: string;
  readonly alarm: 'NOSPACE' | 'CORRUPT';
}

export interface WireStatus {
  readonly header: { readonly member_id: string; readonly revision?: string };
  readonly leader?: string;
  readonly dbSize?: string;
  readonly dbSizeInUse?: string;
}

export interface EtcdAccess {
  /** A name in every member's certificate. */
  readonly servername: string;
  /** With etcd's CA and a client certificate. */
  readonly secureContext: SecureContext;
}

export interface Entry {
  readonly key: string;
  readonly value: Buffer;
  /** That of its last change. */
  readonly revision: string;
}

export interface Change extends Omit<Entry, 'value'> {
  readonly value: Buffer | undefined;
}

interface WireRange {
  readonly kvs?: readonly { readonly key: string; readonly value?: string; readonly mod_revision: string }[];
  readonly more?: boolean;
}

const base64 = (data: string | Buffer): string => Buffer.from(data).toString('base64');

/** etcd answered with an error. */
export class EtcdRefusal extends Error {}

const CALL_MILLISECONDS = 5000;
const REWRITE_MILLISECONDS = 300_000;
const SNAPSHOT_MILLISECONDS = 3_600_000;
// Each may be 1.5 MB.
const PAGE_ENTRIES = 10;

/** etcd's JSON gateway at one address. */
export class EtcdClient {
  readonly #address: string;
  readonly #access: EtcdAccess;

  readonly #agent: Agent | false;

  /** @param agent One that keeps its connection holds a Service's address to one member. */
  constructor(address: string, access: EtcdAccess, agent: Agent | false = false) {
    this.#agent = agent;
    this.#address = address;
    this.#access = access;
  }

  status(): Promise<WireStatus> {
    return this.#call('maintenance/status', {});
  }

  /** As a quorum knows them, since volumes are deleted on the strength of this list. */
  async members(): Promise<readonly WireMember[]> {
    return (await this.#call<{ members: WireMember[] }>('cluster/member/list', { linearizable: true })).members;
  }

  addLearner(peerUrl: string): Promise<unknown> {
    return this.#call('cluster/member/add', { peerURLs: [peerUrl], isLearner: true });
  }

  setPeerUrl(ID: string, peerUrl: string): Promise<unknown> {
    return this.#call('cluster/member/update', { ID, peerURLs: [peerUrl] });
  }

  promote(ID: string): Promise<unknown> {
    return this.#call('cluster/member/promote', { ID });
  }

  remove(ID: string): Promise<unknown> {
    return this.#call('cluster/member/remove', { ID });
  }

  /** Only the leader takes this. */
  transferLeadership(targetID: string): Promise<unknown> {
    return this.#call('maintenance/transfer-leadership', { targetID });
  }

  async alarms(): Promise<readonly WireAlarm[]> {
    return (await this.#call<{ alarms?: WireAlarm[] }>('maintenance/alarm', { action: 'GET' })).alarms ?? [];
  }

  disarm(alarm: WireAlarm): Promise<unknown> {
    return this.#call('maintenance/alarm', { action: 'DEACTIVATE', ...alarm });
  }

  async compact(revision: string): Promise<void> {
    await this.#call('kv/compaction', { revision, physical: true }, REWRITE_MILLISECONDS).catch((error: unknown) => {
      if (!(error instanceof EtcdRefusal && error.message.endsWith('has been compacted'))) throw error;
    });
  }

  defragment(): Promise<unknown> {
    return this.#call('maintenance/defragment', {}, REWRITE_MILLISECONDS);
  }

  /** All under a prefix that ends in a slash. Each page is as it is when it is read. */
  async *entries(prefix: `${string}/`): AsyncGenerator<Entry> {
    const range = { range_end: base64(`${prefix.slice(0, -1)}0`), limit: PAGE_ENTRIES };
    for (let from: string = prefix, more = true; more; ) {
      const page = await this.#call<WireRange>('kv/range', { key: base64(from), ...range });
      for (const { key: encoded, value = '', mod_revision: revision } of page.kvs ?? []) {
        const key = Buffer.from(encoded, 'base64').toString();
        yield { key, value: Buffer.from(value, 'base64'), revision };
        from = `${key}\0`;
      }
      more = !!page.more;
    }
  }

  /** Replaces a value, or with none deletes it. Returns false, and does nothing, if it has changed since the revision. */
  compareAndSwap(key: string, revision: string, value: Buffer | undefined): Promise<boolean> {
    return this.transact([{ key, revision, value }]);
  }

  /** The same for several keys, all or none. A key that does not exist has the revision 0. */
  async transact(changes: readonly Change[]): Promise<boolean> {
    const encoded = changes.map((change) => ({ ...change, key: base64(change.key) }));
    const compare = encoded.map(({ key, revision }) => ({
      key,
      target: 'MOD',
      result: 'EQUAL',
      mod_revision: revision,
    }));
    const success = encoded.map(({ key, value }) =>
      value ? { request_put: { key, value: base64(value) } } : { request_delete_range: { key } },
    );
    return !!(await this.#call<{ succeeded?: boolean }>('kv/txn', { compare, success })).succeeded;
  }

  /** The revision is one that the snapshot includes. A snapshot that is cut short only lacks its closing checksum. */
  async snapshot(): Promise<{ revision: number; bytes: AsyncIterable<Uint8Array> }> {
    // This read goes through the quorum, so the member then has every write that was acknowledged before it.
    const { header } = await this.#call<WireStatus>('kv/range', { key: btoa('capn'), count_only: true });
    const send = (): Promise<IncomingMessage> => this.#send('maintenance/snapshot', {}, SNAPSHOT_MILLISECONDS);
    async function* bytes(): AsyncIterable<Uint8Array> {
      for await (const line of createInterface({ input: await send() })) {
        const { result, error } = JSON.parse(line) as { result?: { blob?: string }; error?: { message: string } };
        if (!result) throw new EtcdRefusal(error?.message ?? line);
        yield Buffer.from(result.blob ?? '', 'base64');
      }
    }
    return { revision: Number(header.revision ?? 0), bytes: bytes() };
  }

  async #call<Answer>(path: string, body: object, milliseconds = CALL_MILLISECONDS): Promise<Answer> {
    const response = await this.#send(path, body, milliseconds);
    const answer = JSON.parse(await text(response)) as Answer & { message?: string };
    if (response.statusCode !== 200) throw new EtcdRefusal(answer.message ?? `HTTP ${response.statusCode}`);
    return answer;
  }

  async #send(path: string, body: object, milliseconds: number): Promise<IncomingMessage> {
    const address = { host: this.#address, port: ETCD_PORT, method: 'POST', path: `/v3/${path}` };
    const signal = AbortSignal.timeout(milliseconds);
    const call = request({ ...address, ...this.#access, agent: this.#agent, signal });
    call.on('error', () => undefined).end(JSON.stringify(body));
    const [response] = (await once(call, 'response')) as [IncomingMessage];
    return response;
  }
}
