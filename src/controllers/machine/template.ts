import { NESTED_MACHINE_TEMPLATES } from '../../api/nested-machine.js';
import { DONE, type Result } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import { isDeleting, type ObjectName } from '../../kube/objects.js';
import type { Context } from '../context.js';
import { passesFilter } from '../lifecycle.js';
import { architectureOf, capacityOf } from './node.js';

/** Publishes what a Node from this template will have, which the autoscaler needs when there are none to look at. */
export async function reconcileTemplate(context: Context, name: ObjectName): Promise<Result> {
  const { host, caches } = context;
  const template = caches.machineTemplates.get(name);
  if (!template || isDeleting(template) || !passesFilter(context, template)) return DONE;
  const spec = template.spec?.template?.spec;
  const nodeInfo = { architecture: architectureOf(spec, caches.nodes.list()), operatingSystem: 'linux' };
  const status = { capacity: capacityOf(spec), nodeInfo };
  if (sameJson(status, template.status)) return DONE;
  const patch = [{ op: 'add', path: '/status', value: status }];
  caches.machineTemplates.remember(await host.patch(NESTED_MACHINE_TEMPLATES, name, patch, { subresource: 'status' }));
  return DONE;
}
