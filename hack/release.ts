import { parseArgs } from 'node:util';
import { releaseFiles, writeRepository } from '../src/cli/install/repository.js';
import { messageOf } from '../src/kube/errors.js';
import { bundleSbom } from './sbom.js';

try {
  const { values } = parseArgs({ options: { image: { type: 'string' }, out: { type: 'string', default: 'out' } } });
  if (!values.image) throw new Error('name the image, as in: make release IMAGE=example.com/capn:v0.1.0');
  const files = releaseFiles('.', values.image).set('sbom.cdx.json', JSON.stringify(bundleSbom(), undefined, 2));
  const { folder, config } = writeRepository(values.out, files);
  console.log(`Wrote ${folder}\nPoint clusterctl at it with --config ${config}`);
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
