import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export interface RunOptions {
  readonly input?: string;
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string>>;
}

export class CommandError extends Error {
  /** Undefined if the program did not start, or a signal ended it. */
  readonly exitCode: number | undefined;
  readonly stdout: string;
  readonly stderr: string;

  constructor(command: string, code: unknown, stdout: string, stderr: string) {
    super(`${command} failed (${String(code)}): ${stderr.trim()}`);
    this.exitCode = typeof code === 'number' ? code : undefined;
    this.stdout = stdout;
    this.stderr = stderr;
  }
}

/** Runs a program without a shell and returns its standard output. A failure is a `CommandError`. */
export function run(program: string, args: readonly string[], { input, env }: RunOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { env: { ...process.env, ...env }, maxBuffer: 256 << 20 };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error) reject(new CommandError([program, ...args].join(' '), error.code ?? error.signal, stdout, stderr));
      else resolve(stdout);
    });
    // A program may exit before it has read its input. Its exit status tells why.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

export type Command = (args: readonly string[], options?: RunOptions) => Promise<string>;

function command(program: string): Command {
  return (args, options) => run(program, args, options);
}

export const kubectl = command('kubectl');
export const clusterctl = command('clusterctl');
export const helm = command('helm');
export const lab = command(fileURLToPath(new URL('../../hack/lab', import.meta.url)));
