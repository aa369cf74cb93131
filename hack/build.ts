import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const BUNDLE = 'dist/capn.js';

// With --list, it writes no bundle and prints the files that have code in it, for the SBOM.
const { list } = parseArgs({ options: { list: { type: 'boolean', default: false } } }).values;

// One file, because loading the libraries unbundled costs a process about 45 MiB more.
// The package therefore needs nothing at run time, and lists every library under devDependencies.
const { metafile } = await build({
  entryPoints: ['src/cli/main.ts'],
  outfile: BUNDLE,
  write: !list,
  metafile: true,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  // node-fetch loads this one with its Unicode tables, and then prefers Node's own URL.
  alias: { 'whatwg-url': 'node:url' },
  // Names are kept for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  legalComments: 'eof',
  banner: {
    // The CommonJS libraries in the bundle still call require for Node's own modules.
    js: "#!/usr/bin/env node\nimport { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
});

if (list) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  console.log(inputs.flatMap(([path, { bytesInOutput }]) => (bytesInOutput > 0 ? path : [])).join('\n'));
} else {
  // Node.js keeps the source in memory, at two bytes a character unless all are ASCII. esbuild does not escape a RegExp.
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(BUNDLE, readFileSync(BUNDLE, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
}
