import type { ObjectName } from '../kube/objects.js';
import { parsePath } from './http.js';

/** A kubelet request, as the request to the host's API server that does the same. */
export interface PodRequest {
  readonly pod: ObjectName;
  readonly container?: string;
  readonly subresource: 'log' | 'exec' | 'attach' | 'portforward';
  readonly query: URLSearchParams;
}

type Parameters = Readonly<Record<string, string>>;

const same = (...names: string[]): Parameters => Object.fromEntries(names.map((name) => [name, name]));
const STREAMS = { input: 'stdin', output: 'stdout', error: 'stderr', tty: 'tty' };

// All that is passed on. The kubelet's other paths expose the whole node, and so other tenants.
const ROUTES = new Map<string, readonly [PodRequest['subresource'], Parameters]>([
  [
    'containerLogs',
    ['log', same('follow', 'previous', 'sinceSeconds', 'sinceTime', 'timestamps', 'tailLines', 'limitBytes', 'stream')],
  ],
  ['exec', ['exec', { ...STREAMS, ...same('command') }]],
  ['attach', ['attach', STREAMS]],
  ['portForward', ['portforward', { port: 'ports' }]],
]);

const NAME = /^[a-z0-9][-a-z0-9.]{0,252}$/;

export function parseKubeletRequest(url: string): PodRequest | undefined {
  const { path, query: asked } = parsePath(url);
  const [root, verb = '', ...names] = path.split('/');
  const [subresource, parameters = {}] = ROUTES.get(verb) ?? [];
  const expected = subresource === 'portforward' ? 2 : 3;
  if (root !== '' || !subresource || names.length !== expected || !names.every((name) => NAME.test(name)))
    return undefined;
  const [namespace, name = '', container] = names;
  const query = new URLSearchParams(container ? { container } : {});
  for (const [key, value] of asked) {
    if (Object.hasOwn(parameters, key)) query.append(parameters[key] ?? key, value);
  }
  return { pod: { namespace, name }, container, subresource, query };
}
