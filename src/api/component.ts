import * as Type from 'typebox/type';
import type { Volume } from '../kube/resources.js';
import { Placement } from './placement.js';
import * as schema from './schema.js';

/** The prefix of the volumes that the provider puts in control-plane pods, and the folder of its mounts. */
export const OWN_VOLUME_PREFIX = 'capn-';
export const OWN_MOUNT_ROOT = '/etc/capn';

// Most of these programs' heaps never changes, so Go's default of 100 would nearly double them for nothing.
// etcd's is small, and every write waits for it.
export const DEFAULT_GC_PERCENT = { etcd: 50, others: 25 } as const;

const Resources = schema.section("These settings give the container's resource requests and limits.", {
  requests: schema.resourceList('Each request that is given here replaces its default.'),
  limits: schema.resourceList('The container gets these limits. Default: none.'),
});

function extraArgs(reserved: readonly string[]): Type.TUnsafe<{ name: string; value: string }[]> {
  const name = schema.text("This is the flag's name, without its dashes.", {
    maxLength: 128,
    ...schema.rules(
      {
        rule: "self.matches('^[a-z0-9][-a-z0-9]*$')",
        message: 'write the name alone, such as audit-log-path, with no leading dashes and no value',
      },
      {
        rule: `!(self in [${reserved.map((one) => `'${one}'`).join(', ')}])`,
        message: 'the provider sets this flag and depends on its value: remove it',
      },
    ),
  });
  const value = Type.String({ description: 'The value is passed on exactly as it is written.', maxLength: 8192 });
  return Type.Unsafe(
    Type.Array(Type.Object({ name, value }), {
      description:
        'These flags are added to the command line. If the provider sets the same flag, yours replaces it, or adds to it if the flag takes a list.',
      maxItems: 100,
    }),
  );
}

const VOLUME_SOURCES = ['configMap', 'secret', 'projected', 'emptyDir', 'persistentVolumeClaim', 'csi'] as const;
const source = <Name extends (typeof VOLUME_SOURCES)[number]>(
  _name: Name,
): Type.TOptional<Type.TUnsafe<NonNullable<Volume[Name]>>> =>
  Type.Optional(schema.passedOn("This works as the field of the same name in a pod's volume."));

const ExtraVolume = Type.Object(
  {
    name: schema.text("This is the volume's name.", {
      maxLength: 63,
      pattern: schema.DNS_LABEL_PATTERN,
      ...schema.rules({
        rule: `!self.startsWith('${OWN_VOLUME_PREFIX}')`,
        message: `names that begin with ${OWN_VOLUME_PREFIX} are the provider's: choose another`,
      }),
    }),
    mountPath: schema.text('The volume is mounted at this path in the container.', {
      maxLength: 1024,
      ...schema.rules({
        rule: `self.startsWith('/') && !(self + '/').startsWith('${OWN_MOUNT_ROOT}/')`,
        message: `must be an absolute path outside ${OWN_MOUNT_ROOT}`,
      }),
    }),
    readOnly: Type.Optional(schema.flag('If true, the volume is mounted read-only. Default: false.')),
    configMap: source('configMap'),
    secret: source('secret'),
    projected: source('projected'),
    emptyDir: source('emptyDir'),
    persistentVolumeClaim: source('persistentVolumeClaim'),
    csi: source('csi'),
  },
  schema.rules({
    rule: `[${VOLUME_SOURCES.map((name) => `has(self.${name})`).join(', ')}].exists_one(given, given)`,
    message: `give exactly one of ${VOLUME_SOURCES.join(', ')}`,
  }),
);

const commonFields = {
  image: schema.imageName(
    'The container runs this image, given by its whole name. Default: the upstream image, from spec.imageRegistry.',
  ),
  resources: Resources,
  gcPercent: schema.count(
    `This sets Go's GOGC, which says how far the heap may grow between collections. A higher value takes more memory and less CPU. Default: ${DEFAULT_GC_PERCENT.etcd} for etcd, else ${DEFAULT_GC_PERCENT.others}.`,
    { minimum: 10, maximum: 1000 },
  ),
  placement: schema.described(
    Placement,
    'Each field that is given here replaces the same field of spec.placement, for this component.',
  ),
  extraVolumes: Type.Array(ExtraVolume, {
    description: 'These volumes are added to the pod, and each is mounted in the container.',
    maxItems: 32,
    ...schema.keyedBy('name'),
  }),
};

type ComponentFields = typeof commonFields & { extraArgs: ReturnType<typeof extraArgs> };

/** The settings that the components of a control plane share. */
export function componentFields(reservedFlags: readonly string[]): ComponentFields {
  return { ...commonFields, extraArgs: extraArgs(reservedFlags) };
}

export type ComponentSpec = { [Key in keyof ComponentFields]?: Type.Static<ComponentFields[Key]> };
