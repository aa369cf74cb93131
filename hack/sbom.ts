import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import manifest from '../package.json' with { type: 'json' };

interface Component {
  /** `name@version`. */
  readonly 'bom-ref': string;
  readonly name: string;
  readonly scope?: string;
  readonly properties?: readonly object[];
}

/** The parts of a CycloneDX document that we change. */
export interface Sbom {
  readonly metadata: { readonly component: Component };
  readonly components: readonly Component[];
  readonly dependencies: readonly { readonly ref: string; readonly dependsOn: readonly string[] }[];
}

const npm = (...args: string[]): string => execFileSync('npm', args, { encoding: 'utf8', maxBuffer: 2 ** 26 });

/** The `name@version` of each package that has code in the bundle. */
function bundledPackages(): Set<string> {
  const folders = npm('run', '--silent', 'build', '--', '--list').match(/^.*node_modules\/(@[^/]+\/)?[^/]+/gm);
  return new Set(
    [...new Set(folders)].map((folder) => {
      const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')) as typeof manifest;
      return `${name}@${version}`;
    }),
  );
}

/** npm's SBOM, cut down to the bundle. npm cannot do that itself, since every package is a devDependency. */
export function bundleSbom(): Sbom {
  const all = JSON.parse(
    npm('sbom', '--sbom-format=cyclonedx', '--sbom-type=application', '--package-lock-only', '--include=dev'),
  ) as Sbom;
  const bundled = bundledPackages();
  const components = all.components.filter((component) => bundled.has(component['bom-ref']));
  const unlisted = [...bundled].filter((ref) => !components.some((component) => component['bom-ref'] === ref));
  if (unlisted.length > 0) throw new Error(`package-lock.json does not have ${unlisted.join(', ')}: run npm ci`);
  const root = all.metadata.component;
  return {
    ...all,
    // npm names the root after its folder.
    metadata: { ...all.metadata, component: { ...root, name: manifest.name } },
    // npm marks them as optional and for development, and scanners skip those.
    components: components.map((component) => ({ ...component, scope: 'required', properties: [] })),
    dependencies: all.dependencies
      .filter(({ ref }) => ref === root['bom-ref'] || bundled.has(ref))
      .map(({ ref, dependsOn }) => ({ ref, dependsOn: dependsOn.filter((other) => bundled.has(other)) })),
  };
}
