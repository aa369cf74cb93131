import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { dashboardQueries, ruleFile } from './sources.js';

// Run by `hack/lab promtool`. promtool reads only plain rule files, so each query of the dashboard poses as a rule.
const folder = mkdtempSync(join(tmpdir(), 'capn-monitoring-'));
try {
  const groups = dashboardQueries().map(({ title, expr }, index) => ({
    name: `${index}: ${title}`,
    rules: [{ record: `query:${index}`, expr }],
  }));
  writeFileSync(join(folder, 'dashboard.yaml'), stringify({ groups }));
  writeFileSync(join(folder, 'alerts.yaml'), stringify(ruleFile()));
  copyFileSync('hack/monitoring/alert-cases.yaml', join(folder, 'alert-cases.yaml'));
  for (const command of [
    ['check', 'rules', 'alerts.yaml', 'dashboard.yaml'],
    ['test', 'rules', 'alert-cases.yaml'],
  ]) {
    const { status, error } = spawnSync('promtool', command, { cwd: folder, stdio: 'inherit' });
    if (error) throw error;
    if (status !== 0) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
