import { appendFileSync } from 'node:fs';
import { relative } from 'node:path';

/** Records each file's time, so that `hack/test` can name the slowest across several runs of jest. */
export default class TimesReporter {
  onTestResult({ path }, { perfStats }) {
    const seconds = String(Math.round(perfStats.runtime / 1000));
    appendFileSync(process.env.CAPN_TEST_TIMES, `${seconds.padStart(5)} ${relative('.', path)}\n`);
  }
}
