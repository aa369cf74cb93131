import { sleep } from './clock.js';
import { ApiError, hasCode, ifFound, isAbsent, messageOf, type Status } from './errors.js';
import { keyOf, type KubeObject, type ObjectName, type Resource } from './objects.js';
import { labelSelector, type Query, resourcePath } from './paths.js';
import type { Request, Response, Transport } from './transport.js';

export interface ListOptions {
  /** Default: all namespaces. */
  readonly namespace?: string;
  /** A selector as text, or the labels that an object must have. */
  readonly labelSelector?: string | Readonly<Record<string, string>>;
  readonly fieldSelector?: string;
  /** Objects a request, or fewer if they are large. Default: 500. */
  readonly pageSize?: number;
  readonly signal?: AbortSignal;
}

export interface Page<T> {
  readonly items: T[];
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
}

export interface WatchEvent<T> {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: T;
}

export interface WriteOptions {
  readonly subresource?: string;
  readonly dryRun?: boolean;
}

export interface DeleteOptions {
  readonly gracePeriodSeconds?: number;
  readonly propagationPolicy?: 'Background' | 'Foreground';
  /** Delete only if the object has not changed since it was read. */
  readonly ifUnchanged?: boolean;
  readonly dryRun?: boolean;
}

export type JsonPatch = readonly { op: 'add' | 'remove' | 'replace' | 'test'; path: string; value?: unknown }[];

const THROTTLED_TRIES = 5;

// Room for the largest object that an API server stores, with every character escaped.
const LONGEST_ANSWER = 16 << 20;
// Nothing else runs while a page is parsed.
const LONGEST_PAGE = 4 << 20;

class TooLong extends Error {
  constructor() {
    super(`the answer is longer than ${LONGEST_ANSWER >> 20} MiB`);
  }
}

async function readAll(response: Response, longest = LONGEST_ANSWER): Promise<string> {
  let text = '';
  for await (const chunk of response.body) {
    text += chunk;
    if (text.length > longest) throw new TooLong();
  }
  return text;
}

function parseStatus(code: number, text: string): Status {
  try {
    return { ...(JSON.parse(text) as Status), code };
  } catch {
    return { code, message: `HTTP ${code} ${text.trim().slice(0, 500)}` };
  }
}

function parseJson<T>(text: string): T {
  try {
    return JSON.parse(text) as T;
  } catch {
    // The parser's own message quotes the text, which may be a Secret.
    throw new Error('the response is not complete JSON');
  }
}

/** JSON that also reads the same as YAML, which is how the server parses an apply. YAML folds or refuses these. */
function encode(body: unknown): string {
  return JSON.stringify(body).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function failure(action: string, error: unknown): Error {
  return error instanceof ApiError ? error : new Error(`cannot ${action}: ${messageOf(error)}`, { cause: error });
}

/** Only the message distinguishes a failed UID precondition from a stale resourceVersion. */
function isReplaced(error: unknown): boolean {
  return hasCode(error, 409) && /UID in (the )?precondition/.test(error.message);
}

/** The Kubernetes API in wire-form JSON: no field is renamed or dropped on the way. */
export class Client {
  readonly #transport: Transport;
  readonly #fieldManager: string;

  constructor(transport: Transport, fieldManager: string) {
    this.#transport = transport;
    this.#fieldManager = fieldManager;
  }

  close(): void {
    this.#transport.close();
  }

  /** A client on the same connections, whose every request first waits for `admit`. Closing it does nothing. */
  behind(admit: () => Promise<void>): Client {
    const send: Transport['send'] = (request) => admit().then(() => this.#transport.send(request));
    return new Client({ send, close: () => undefined }, this.#fieldManager);
  }

  /** Any path, such as `/readyz`. */
  text(path: string): Promise<string> {
    return this.#read(`get ${path}`, { method: 'GET', path }, (text) => text);
  }

  /** Undefined only when the server says that there is no such object. Any other failure throws. */
  async get<T extends KubeObject>(resource: Resource<T>, objectName: ObjectName): Promise<T | undefined> {
    const path = resourcePath(resource, { namespace: objectName.namespace, name: objectName.name });
    try {
      return await this.#json<T>(`get ${resource.kind} ${keyOf(objectName)}`, { method: 'GET', path });
    } catch (error) {
      if (isAbsent(error)) return undefined;
      throw error;
    }
  }

  async *pages<T extends KubeObject>(resource: Resource<T>, options: ListOptions = {}): AsyncGenerator<Page<T>> {
    let token: string | undefined;
    let limit = options.pageSize ?? 500;
    const next = async (): Promise<Page<T>> => {
      try {
        const request = this.#collection(resource, options, { limit, continue: token });
        return await this.#read(
          `list ${resource.plural}`,
          request,
          parseJson<Page<T>>,
          limit > 1 ? LONGEST_PAGE : undefined,
        );
      } catch (error) {
        if (limit === 1 || !((error as Error).cause instanceof TooLong)) throw error;
        limit = Math.ceil(limit / 8);
        return next();
      }
    };
    do {
      const page = await next();
      // Items of built-in lists come without these, while watched objects have them.
      for (const item of page.items) Object.assign(item, { apiVersion: resource.apiVersion, kind: resource.kind });
      yield page;
      token = page.metadata.continue;
    } while (token);
  }

  list<T extends KubeObject>(resource: Resource<T>, options: ListOptions = {}): Promise<T[]> {
    return this.collect(resource, (object) => object, options);
  }

  /** What `pick` takes from each object. A page at a time, so that memory does not grow with the objects. */
  async collect<T extends KubeObject, Value>(
    resource: Resource<T>,
    pick: (object: T) => Value | readonly Value[] | undefined,
    options: ListOptions = {},
  ): Promise<Value[]> {
    const values: Value[] = [];
    for await (const { items } of this.pages(resource, options))
      values.push(...items.flatMap((item) => pick(item) ?? []));
    return values;
  }

  /** Ends when the server ends the watch, after about `seconds`. An ERROR event throws. */
  async *watch<T extends KubeObject>(
    resource: Resource<T>,
    options: ListOptions & { readonly resourceVersion: string; readonly seconds: number },
  ): AsyncGenerator<WatchEvent<T>> {
    const { resourceVersion, seconds } = options;
    const query = { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds: seconds };
    const request = { ...this.#collection(resource, options, query), timeoutMilliseconds: (seconds + 30) * 1000 };
    const action = `watch ${resource.plural}`;
    let partial = '';
    try {
      for await (const chunk of (await this.#send(action, request)).body) {
        const lines = chunk.split('\n');
        lines[0] = partial + lines[0];
        partial = lines.pop() ?? '';
        if (partial.length > LONGEST_ANSWER) throw new TooLong();
        for (const line of lines) {
          const event = parseJson<WatchEvent<T> | { type: 'ERROR'; object: Status }>(line);
          if (event.type === 'ERROR') throw new ApiError(action, event.object);
          yield event;
        }
      }
      if (partial !== '') throw new Error('the response ended in the middle of an event');
    } catch (error) {
      throw failure(action, error);
    }
  }

  create<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T>, options: WriteOptions = {}): Promise<T> {
    return this.#write('create', resource, object.metadata, typed(resource, object), options);
  }

  /** Fails with a conflict if the object's resourceVersion is stale. */
  replace<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T>, options: WriteOptions = {}): Promise<T> {
    return this.#write('replace', resource, object.metadata, typed(resource, object), options);
  }

  /** Server-side apply, taking over any field that another manager holds. */
  apply<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T>, options: WriteOptions = {}): Promise<T> {
    return this.#write('apply', resource, object.metadata, typed(resource, object), options);
  }

  /** A JSON patch when given a list, and otherwise a merge patch. */
  patch<T extends KubeObject>(
    resource: Resource<T>,
    objectName: ObjectName,
    patch: JsonPatch | object,
    options: WriteOptions = {},
  ): Promise<T> {
    return this.#write(Array.isArray(patch) ? 'jsonPatch' : 'mergePatch', resource, objectName, patch, options);
  }

  /** Deletes this very object, never a later one of the same name. One that is already gone is no error. */
  async delete(resource: Resource, { metadata }: KubeObject, options: DeleteOptions = {}): Promise<void> {
    const { ifUnchanged, dryRun, ...rest } = options;
    const preconditions = { uid: metadata.uid, resourceVersion: ifUnchanged ? metadata.resourceVersion : undefined };
    try {
      await this.#json(`delete ${resource.kind} ${keyOf(metadata)}`, {
        method: 'DELETE',
        path: resourcePath(resource, { namespace: metadata.namespace, name: metadata.name }),
        contentType: 'application/json',
        body: JSON.stringify({
          propagationPolicy: 'Background',
          ...rest,
          preconditions,
          dryRun: dryRun ? ['All'] : undefined,
        }),
      });
    } catch (error) {
      if (!isAbsent(error) && !isReplaced(error)) throw error;
    }
  }

  #collection(resource: Resource, options: ListOptions, query: Query): Request {
    const { namespace, labelSelector: labels, fieldSelector, signal } = options;
    const selector = typeof labels === 'object' ? labelSelector(labels) : labels;
    const path = resourcePath(resource, { namespace }, { labelSelector: selector, fieldSelector, ...query });
    return { method: 'GET', path, signal };
  }

  async #write<T extends KubeObject>(
    how: keyof typeof WRITES,
    resource: Resource<T>,
    objectName: ObjectName,
    body: unknown,
    { subresource, dryRun }: WriteOptions,
  ): Promise<T> {
    const { verb, method, contentType } = WRITES[how];
    const name = how === 'create' && subresource === undefined ? undefined : objectName.name;
    const path = resourcePath(
      resource,
      { namespace: objectName.namespace, name, subresource },
      { fieldManager: this.#fieldManager, force: how === 'apply' || undefined, dryRun: dryRun ? 'All' : undefined },
    );
    const action = `${verb} ${resource.kind} ${keyOf(objectName)}`;
    return this.#json<T>(action, { method, path, contentType, body: encode(body) });
  }

  #json<T>(action: string, request: Request): Promise<T> {
    return this.#read(action, request, parseJson<T>);
  }

  async #read<T>(action: string, request: Request, parse: (text: string) => T, longest?: number): Promise<T> {
    try {
      return parse(await readAll(await this.#send(action, request), longest));
    } catch (error) {
      throw failure(action, error);
    }
  }

  async #send(action: string, request: Request): Promise<Response> {
    for (let tries = 1; ; tries++) {
      const response = await this.#transport.send(request);
      if (response.status < 300) return response;
      const status = parseStatus(response.status, await readAll(response));
      // A throttled request was not carried out, so even a write is safe to send again.
      if (response.status !== 429 || tries >= THROTTLED_TRIES) throw new ApiError(action, status);
      await sleep(Math.min(response.retryAfterSeconds ?? 1, 10) * 1000, request.signal);
    }
  }
}

const WRITES = {
  create: { verb: 'create', method: 'POST', contentType: 'application/json' },
  replace: { verb: 'update', method: 'PUT', contentType: 'application/json' },
  apply: { verb: 'apply', method: 'PATCH', contentType: 'application/apply-patch+yaml' },
  mergePatch: { verb: 'patch', method: 'PATCH', contentType: 'application/merge-patch+json' },
  jsonPatch: { verb: 'patch', method: 'PATCH', contentType: 'application/json-patch+json' },
} as const;

function typed({ apiVersion, kind }: Resource, object: KubeObject): KubeObject {
  return { apiVersion, kind, ...object };
}

/** Discovery needs no rights. */
export async function serves(client: Client, { apiVersion, plural }: Resource): Promise<boolean> {
  const text = await ifFound(client.text(`/apis/${apiVersion}`));
  const { resources = [] } = JSON.parse(text ?? '{}') as { resources?: { name: string }[] };
  return resources.some(({ name }) => name === plural);
}
