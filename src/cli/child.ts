import { spawn } from 'node:child_process';
import { constants } from 'node:os';

const TERMINATION_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Keeps these signals from ending the process while the work runs, so that it can clean up. */
export async function catchingSignals<Value>(
  listener: (signal: NodeJS.Signals) => void,
  work: () => Promise<Value>,
): Promise<Value> {
  for (const signal of TERMINATION_SIGNALS) process.on(signal, listener);
  try {
    return await work();
  } finally {
    for (const signal of TERMINATION_SIGNALS) process.off(signal, listener);
  }
}

/** Runs a program on our terminal, with no shell. Returns its exit status as a shell would give it. */
export function runChild(program: string, args: readonly string[], variables: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(program, args, { stdio: 'inherit', env: { ...process.env, ...variables } });
  const passOn = (signal: NodeJS.Signals): void => {
    // A terminal sends Ctrl-C to the child itself, and some programs take a second one as an order to quit at once.
    if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal);
  };
  return catchingSignals(
    passOn,
    () =>
      new Promise((resolve, reject) => {
        child.on('error', ({ code, message }: NodeJS.ErrnoException) =>
          reject(new Error(code === 'ENOENT' ? `${program} is not on the PATH` : `cannot run ${program}: ${message}`)),
        );
        child.on('exit', (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
      }),
  );
}
