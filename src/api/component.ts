import * as Type from 'typebox/type';
import type { Volume } from '../kube/resources.js';
import { Placement } from './placement.js';
import { count, DNS_LABEL_PATTERN, fields, imageName, mapOf, passedOn, quantity, rules, text } from './schema.js';

/** The prefix of the volumes that the provider puts in control-plane pods, and the folder of its mounts. */
export const OWN_VOLUME_PREFIX = 'capn-';
export const OWN_MOUNT_ROOT = '/etc/capn';

// Most of these programs' heaps never changes, so Go's default of 100 would nearly double them for nothing.
// etcd's is small, and every write waits for it.
export const DEFAULT_GC_PERCENT = { etcd: 50, others: 25 } as const;

const Resources = fields(
  {
    requests: mapOf(quantity('An amount.'), { description: 'Each one given replaces its default.' }),
    limits: mapOf(quantity('An amount.'), { description: 'None by default.' }),
  },
  { description: 'The resources of the container.' },
);

function extraArgs(reserved: readonly string[]): Type.TUnsafe<{ name: string; value: string }[]> {
  const name = text('The flag, without its dashes.', {
    maxLength: 128,
    ...rules(
      {
        rule: "self.matches('^[a-z0-9][-a-z0-9]*$')",
        message: 'write the name alone, such as audit-log-path, with no leading dashes and no value',
      },
      {
        rule: `!(self in [${reserved.map((flag) => `'${flag}'`).join(', ')}])`,
        message: 'the provider sets this flag and depends on its value: remove it',
      },
    ),
  });
  const value = Type.String({ description: 'Passed on as it is written.', maxLength: 8192 });
  return Type.Unsafe(
    Type.Array(Type.Object({ name, value }), {
      description:
        "Further flags. One that the provider also sets replaces the provider's, or adds to it if it is a list.",
      maxItems: 100,
    }),
  );
}

const VOLUME_SOURCES = ['configMap', 'secret', 'projected', 'emptyDir', 'persistentVolumeClaim', 'csi'] as const;
const source = <Name extends (typeof VOLUME_SOURCES)[number]>(
  _name: Name,
): Type.TOptional<Type.TUnsafe<NonNullable<Volume[Name]>>> => Type.Optional(passedOn('As in a pod volume.'));

const ExtraVolume = Type.Object(
  {
    name: text('The name of the volume.', {
      maxLength: 63,
      pattern: DNS_LABEL_PATTERN,
      ...rules({
        rule: `!self.startsWith('${OWN_VOLUME_PREFIX}')`,
        message: `names that begin with ${OWN_VOLUME_PREFIX} are the provider's: choose another`,
      }),
    }),
    mountPath: text('Where the container sees it.', {
      maxLength: 1024,
      ...rules({
        rule: `self.startsWith('/') && !(self + '/').startsWith('${OWN_MOUNT_ROOT}/')`,
        message: `must be an absolute path outside ${OWN_MOUNT_ROOT}`,
      }),
    }),
    readOnly: Type.Optional(Type.Boolean({ description: 'Default: false.' })),
    configMap: source('configMap'),
    secret: source('secret'),
    projected: source('projected'),
    emptyDir: source('emptyDir'),
    persistentVolumeClaim: source('persistentVolumeClaim'),
    csi: source('csi'),
  },
  rules({
    rule: `[${VOLUME_SOURCES.map((name) => `has(self.${name})`).join(', ')}].exists_one(given, given)`,
    message: `give exactly one of ${VOLUME_SOURCES.join(', ')}`,
  }),
);

const commonFields = {
  image: imageName('The whole image name. Default: the upstream image, from spec.imageRegistry.'),
  resources: Resources,
  gcPercent: count(
    `Go's GOGC: how far the heap may grow between collections. More takes more memory and less CPU. Default: ${DEFAULT_GC_PERCENT.etcd} for etcd, else ${DEFAULT_GC_PERCENT.others}.`,
    { minimum: 10, maximum: 1000 },
  ),
  placement: { ...Placement, description: 'Each field given replaces that of spec.placement.' } as typeof Placement,
  extraVolumes: Type.Array(ExtraVolume, {
    description: 'Further volumes, each mounted in the container.',
    maxItems: 32,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
  }),
};

type ComponentFields = typeof commonFields & { extraArgs: ReturnType<typeof extraArgs> };

/** The settings that the components of a control plane share. */
export function componentFields(reservedFlags: readonly string[]): ComponentFields {
  return { ...commonFields, extraArgs: extraArgs(reservedFlags) };
}

export type ComponentSpec = { [Key in keyof ComponentFields]?: Type.Static<ComponentFields[Key]> };
