import { appendFileSync } from 'node:fs';
import { join, relative } from 'node:path';

/** Records each file's time and failures, so that `hack/test` can sum up several runs of jest. */
export default class SummaryReporter {
  onTestResult({ path }, { perfStats, failureMessage }) {
    const append = (name, text) => appendFileSync(join(process.env.CAPN_TEST_SUMMARY, name), text);
    const file = relative('.', path);
    append('times', `${String(Math.round(perfStats.runtime / 1000)).padStart(5)} ${file}\n`);
    if (failureMessage) append('failures', `FAIL ${file}\n${failureMessage.split('\n').slice(0, 25).join('\n')}\n`);
  }
}
