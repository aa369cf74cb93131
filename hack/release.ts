import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { stringify } from 'yaml';
import manifest from '../package.json' with { type: 'json' };
import { messageOf } from '../src/kube/errors.js';
import { releaseFiles } from './repository.js';

try {
  const { values } = parseArgs({ options: { image: { type: 'string' }, out: { type: 'string', default: 'out' } } });
  if (!values.image) throw new Error('name the image, as in: make release IMAGE=example.com/capn:v0.1.0');
  const files = releaseFiles('.', values.image);
  const folder = resolve(values.out, 'infrastructure-nested', `v${manifest.version}`);
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of files) writeFileSync(join(folder, name), text);

  // clusterctl has the name `nested` built in, for a retired project. This entry replaces it.
  const provider = {
    name: 'nested',
    type: 'InfrastructureProvider',
    url: join(folder, 'infrastructure-components.yaml'),
  };
  const config = resolve(values.out, 'clusterctl.yaml');
  writeFileSync(config, stringify({ providers: [provider] }, { lineWidth: 0 }));
  console.log(`Wrote ${folder}\nPoint clusterctl at it with --config ${config}`);
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
