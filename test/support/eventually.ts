import { availableParallelism, loadavg } from 'node:os';
import { sleep } from '../../src/kube/clock.js';

/** A deadline only ends a wait that has failed. It must not fail one for the machine being slow, so load stretches it. */
const slowness = (): number => Math.min(3, Math.max(1, (loadavg()[0] ?? 0) / availableParallelism() / 2));

/** Runs the check until it stops throwing, and returns its value. After the deadline, its last failure is the error. */
export async function eventually<T>(check: () => T | Promise<T>, seconds = 60): Promise<T> {
  let left = seconds * 1000;
  let last = performance.now();
  // Ever more slowly, since asking takes the CPU from what is being waited for.
  for (let pause = 200; ; pause = Math.min(pause * 1.25, 1000)) {
    const started = performance.now();
    try {
      return await check();
    } catch (error) {
      left -= (performance.now() - last) / slowness();
      last = performance.now();
      if (left < 0) throw error;
    }
    // A check that starts a program is dear, so it gets at most half of the time.
    await sleep(Math.max(pause, Math.min(performance.now() - started, 3000)));
  }
}
