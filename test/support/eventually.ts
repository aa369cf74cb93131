import { sleep } from '../../src/kube/clock.js';

/** Runs the check until it stops throwing, and returns its value. After the deadline, its last failure is the error. */
export async function eventually<T>(check: () => T | Promise<T>, seconds = 60): Promise<T> {
  const deadline = performance.now() + seconds * 1000;
  // Ever more slowly, since asking takes the CPU from what is being waited for.
  for (let pause = 200; ; pause = Math.min(pause * 1.25, 1000)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}
