import { expect } from '@jest/globals';
import { controllerReference } from '../../../src/kube/objects.js';
import { NAMESPACES, PERSISTENT_VOLUMES, type PersistentVolume, STORAGE_CLASSES } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';

const HOSTNAME = 'kubernetes.io/hostname';

/** A class whose only volumes are the given ones, on one node. It goes with the namespace. Returns its name. */
export async function addPreparedClass(
  { namespace, name, node }: { namespace: string; name: string; node: string },
  volumes: readonly PersistentVolume['spec'][],
): Promise<string> {
  const storageClassName = `${namespace}-${name}`;
  const ownerReferences = [controllerReference(NAMESPACES, await read(NAMESPACES, { name: namespace }))];
  const onNode = { matchExpressions: [{ key: HOSTNAME, operator: 'In', values: [node] }] };
  for (const [index, spec] of volumes.entries()) {
    const metadata = { name: `${storageClassName}-${index}`, ownerReferences };
    await host.create(PERSISTENT_VOLUMES, {
      metadata,
      spec: {
        accessModes: ['ReadWriteOnce'],
        storageClassName,
        nodeAffinity: { required: { nodeSelectorTerms: [onNode] } },
        ...spec,
      },
    });
    await eventually(async () => expect((await read(PERSISTENT_VOLUMES, metadata)).status?.phase).toBe('Available'));
  }
  // A scheduler that finds no volume asks the provisioner, which never answers. So it must find one wherever it looks.
  await host.create(STORAGE_CLASSES, {
    metadata: { name: storageClassName, ownerReferences },
    provisioner: 'lab.local/none',
    volumeBindingMode: 'WaitForFirstConsumer',
    allowedTopologies: [{ matchLabelExpressions: [{ key: HOSTNAME, values: [node] }] }],
  });
  return storageClassName;
}
