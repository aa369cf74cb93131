import { readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { capn } from './capn.js';
import { eventually } from './eventually.js';
import { kubeconfigFor } from './runbook.js';
import { CommandError, kubectl } from './shell.js';

/** Someone with rights in one namespace of the host, which is their kubeconfig's default. */
export interface User {
  readonly name: string;
  readonly env: { readonly KUBECONFIG: string };
  capn(...args: string[]): Promise<string>;
  kubectl(...args: string[]): Promise<string>;
  /** Creates or updates an object, as `kubectl apply`. */
  apply(object: object): Promise<string>;
}

/** For a ServiceAccount that exists. */
export async function logIn(namespace: string, account: string): Promise<User> {
  const token = (await kubectl(['create', 'token', account, '-n', namespace])).trim();
  const config = parse(readFileSync(process.env.KUBECONFIG ?? '', 'utf8')) as { users: { user: object }[] };
  for (const entry of config.users) entry.user = { token };
  const env = { KUBECONFIG: kubeconfigFor(namespace, stringify(config)) };
  return {
    name: `system:serviceaccount:${namespace}:${account}`,
    env,
    capn: (...args) => capn(args, { env }),
    kubectl: (...args) => kubectl(args, { env }),
    apply: (object) => kubectl(['apply', '--validate=false', '-f', '-'], { env, input: JSON.stringify(object) }),
  };
}

export async function createUser(namespace: string, account: string, role: string): Promise<User> {
  await kubectl(['create', 'serviceaccount', account, '-n', namespace]);
  const binding = [`--clusterrole=${role}`, `--serviceaccount=${namespace}:${account}`];
  await kubectl(['create', 'rolebinding', account, ...binding, '-n', namespace]);
  const user = await logIn(namespace, account);
  await eventually(() => user.kubectl('auth', 'can-i', 'list', 'nestedclusterpools'));
  return user;
}

export const failureOf = (command: Promise<string>): Promise<CommandError> =>
  command.then(
    (output) => Promise.reject(new Error(`it succeeded: ${output}`)),
    (error: unknown) => (error instanceof CommandError ? error : Promise.reject(error)),
  );
