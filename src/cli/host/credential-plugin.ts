import { spawnSync } from 'node:child_process';

// client-node's own runner hides the plugin's prompts, and runs it for every request if its answer has no expiry.

/** A kubeconfig user's `exec`. */
export interface Plugin {
  readonly apiVersion?: string;
  readonly command: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { name: string; value: string }[] | null;
  readonly installHint?: string;
  readonly interactiveMode?: string;
  readonly provideClusterInfo?: boolean;
}

export interface PluginCredential {
  readonly token?: string;
  readonly clientCertificateData?: string;
  readonly clientKeyData?: string;
  readonly expirationTimestamp?: string;
}

export function runPlugin(plugin: Plugin, cluster: object): PluginCredential {
  const { apiVersion, command, args, env, installHint = '' } = plugin;
  const interactive = !!process.stdin.isTTY && plugin.interactiveMode !== 'Never';
  const request = {
    apiVersion,
    kind: 'ExecCredential',
    spec: { interactive, ...(plugin.provideClusterInfo && { cluster }) },
  };
  const variables = Object.fromEntries((env ?? []).map(({ name, value }) => [name, value]));
  const { error, status, stdout } = spawnSync(command, args ?? [], {
    env: { ...process.env, ...variables, KUBERNETES_EXEC_INFO: JSON.stringify(request) },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
  });
  const subject = `the kubeconfig's credential plugin ${command}`;
  if (error) throw new Error(`cannot run ${subject}: ${error.message}. ${installHint}`.trim());
  if (status !== 0) throw new Error(`${subject} failed with status ${status}`);
  try {
    const credential = (JSON.parse(stdout) as { status: PluginCredential }).status;
    if (credential.token || credential.clientKeyData) return credential;
  } catch {
    // The parser's own message quotes the output, which is a secret.
  }
  throw new Error(`${subject} printed no credential`);
}
