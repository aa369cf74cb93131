import { build } from 'esbuild';

// One file, because loading the libraries unbundled costs a process about 45 MiB more.
// The package therefore needs nothing at run time, and lists every library under devDependencies.
await build({
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/capn.js',
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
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
