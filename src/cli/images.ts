import { Command, InvalidArgumentError } from 'commander';
import { REGISTRY_PATTERN } from '../api/nested-control-plane.js';
import { defaultVersion, versionProblem } from '../api/version.js';
import { defaultDnsImage, engineImage } from '../controllers/control-plane/components/images.js';
import { COMPONENTS } from '../controllers/control-plane/components/table.js';
import { type Format, formatOption, printData } from './output.js';

interface Flags {
  readonly kubernetesVersion: string;
  readonly registry?: string;
  readonly output?: Format;
}

function parseRegistry(text: string): string {
  if (!new RegExp(REGISTRY_PATTERN).test(text)) {
    throw new InvalidArgumentError(
      'It must be a registry with an optional path and no scheme, such as mirror.example.com/k8s.',
    );
  }
  return text;
}

function imagesOf(version: string, imageRegistry?: string): string[] {
  const spec = { version, imageRegistry };
  return [
    ...COMPONENTS.map(({ image }) => image(spec)),
    defaultDnsImage(spec),
    engineImage('restic', spec),
    engineImage('rclone', spec),
  ];
}

export function imagesCommand(): Command {
  return new Command('images')
    .summary('list the images that a tenant needs')
    .description("Lists the images that a tenant of one version needs. The provider's own is the one given to install.")
    .option('--kubernetes-version <version>', "the tenant's version", defaultVersion())
    .option('--registry <name>', 'also give the name that each must have in this mirror', parseRegistry)
    .addOption(formatOption())
    .action(({ kubernetesVersion, registry, output }: Flags) => {
      const problem = versionProblem(kubernetesVersion);
      if (problem) throw new Error(problem);
      const mirrored = registry ? imagesOf(kubernetesVersion, registry) : [];
      const items = imagesOf(kubernetesVersion).map((image, index) => ({ image, mirror: mirrored[index] }));
      if (output) printData(output, { items });
      else for (const { image, mirror } of items) process.stdout.write(mirror ? `${image} ${mirror}\n` : `${image}\n`);
    });
}
