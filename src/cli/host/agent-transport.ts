import { type Agent, request as plainRequest } from 'node:http';
import { type RequestOptions, request as secureRequest } from 'node:https';
import { digest } from '../../kube/digest.js';
import type { Request, Response, Transport } from '../../kube/transport.js';
import type { ClientConfig } from './client-config.js';

/** HTTP/1.1 through client-node's agents. A laptop may reach its host through a proxy that has no HTTP/2. */
export class AgentTransport implements Transport {
  readonly #config: ClientConfig;
  readonly #timeoutMilliseconds: number;
  /** By client certificate, which a credential plugin may renew. */
  readonly #agents = new Map<string, Agent>();
  readonly #closing = new AbortController();

  constructor(config: ClientConfig, timeoutMilliseconds = 30_000) {
    this.#config = config;
    this.#timeoutMilliseconds = timeoutMilliseconds;
  }

  async send({ method, path, contentType, body, timeoutMilliseconds }: Request): Promise<Response> {
    const server = this.#config.getCurrentCluster()?.server ?? '';
    const options: RequestOptions = {};
    await this.#config.applyToHTTPSOptions(options);
    this.#closing.signal.throwIfAborted();
    const headers = {
      ...(options.headers as Record<string, string>),
      accept: 'application/json, */*',
      'user-agent': 'capn',
      ...(contentType && { 'content-type': contentType }),
      ...(body !== undefined && { 'content-length': Buffer.byteLength(body) }),
    };
    const start = server.startsWith('http:') ? plainRequest : secureRequest;
    const limit = timeoutMilliseconds ?? this.#timeoutMilliseconds;
    return new Promise((resolve, reject) => {
      const request = start(server + path, { ...options, method, headers, agent: this.#agent(options) }, (response) =>
        resolve({
          status: response.statusCode ?? 0,
          retryAfterSeconds: Number(response.headers['retry-after']) || undefined,
          body: response.setEncoding('utf8'),
        }),
      );
      const timer = setTimeout(() => {
        const error = new Error(`${server} did not answer in ${limit / 1000} s`);
        // A request that still waits for its proxy has no socket to fail on.
        reject(error);
        request.destroy(error);
      }, limit);
      request.on('error', reject).on('close', () => clearTimeout(timer));
      request.on('response', ({ statusCode }) => statusCode === 401 && this.#config.forgetCredentials());
      request.end(body);
    });
  }

  close(): void {
    this.#closing.abort();
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #agent({ agent, cert }: RequestOptions): Agent {
    const key = digest(cert ?? '');
    const kept = this.#agents.get(key) ?? Object.assign(agent as Agent, { keepAlive: true, maxSockets: 16 });
    this.#agents.set(key, kept);
    return kept;
  }
}
