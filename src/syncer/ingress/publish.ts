import type { Informer } from '../../kube/informer.js';
import type { KubeObject } from '../../kube/objects.js';
import { applyOnHost, counterpart } from '../engine.js';
import { Refusal, together, unsupported } from '../refusal.js';
import { asWritten } from '../services/readdress.js';
import { needsHost } from '../services/translate.js';
import type { Tenant } from '../tenant.js';
import type { Narrowed } from './translate.js';

/** Puts as much of an Ingress or a route on the host as is allowed now, takes the rest off, and then throws the reason. */
export async function publish<T extends KubeObject>(
  tenant: Tenant,
  informer: Informer<T>,
  { metadata }: T,
  translate: () => Narrowed<T>,
  pull: (host: T) => Promise<unknown>,
): Promise<void> {
  const withdraw = async (): Promise<void> => {
    const live = counterpart(tenant, informer, metadata);
    if (live) await tenant.hostApi.delete(informer.resource, live);
  };
  let narrowed: Narrowed<T>;
  try {
    narrowed = translate();
  } catch (error) {
    if (error instanceof Refusal) await withdraw();
    throw error;
  }
  await (narrowed.host ? pull(await applyOnHost(tenant, informer, narrowed.host)) : withdraw());
  const deadEnds = narrowed.backends.map((name) => {
    const service = tenant.caches.services.get({ namespace: metadata.namespace, name });
    const why = 'the host routes only to a Service of this cluster that has a cluster IP';
    return service && !needsHost(asWritten(service)) ? unsupported(`The backend ${name}`, why) : undefined;
  });
  const refusal = together([narrowed.refusal, ...deadEnds]);
  if (refusal) throw refusal;
}
