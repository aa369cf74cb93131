import type { Claim, Container, PodSpec, PodTemplate, Service } from '../../../src/kube/resources.js';

export const IMAGE = 'busybox:1';
export const PORT = 8080;

/** A script that stays until it is told to stop. */
export const IDLE = `trap 'exit 0' TERM; sleep 3600 & wait`;

/** A script that serves the container's files, with its hostname at `/` and its environment at `/env`. */
export function serve(onTerm = 'exit 0'): string {
  return `trap '${onTerm}' TERM; hostname > /index.html; env > /env; httpd -f -p ${PORT} -h / & wait`;
}

export function container(script = serve(), more: Partial<Container> = {}): Container {
  return { name: 'main', image: IMAGE, command: ['sh', '-c', script], ...more };
}

/** Default: one container that serves. */
export function podSpec(spec: Partial<PodSpec> = {}): PodSpec {
  return { terminationGracePeriodSeconds: 2, containers: [container()], ...spec };
}

/** The part that Deployments, StatefulSets and DaemonSets have in common. */
export function replicated(app: string, spec: Partial<PodSpec> = {}) {
  const template: PodTemplate = { metadata: { labels: { app } }, spec: podSpec(spec) };
  return { selector: { matchLabels: { app } }, template };
}

export function serviceSpec(app: string | undefined, more: Service['spec'] = {}): Service['spec'] {
  return { selector: app ? { app } : undefined, ports: [{ name: 'http', port: 80, targetPort: PORT }], ...more };
}

export function claimSpec(more: Claim['spec'] = {}): NonNullable<Claim['spec']> {
  return { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...more };
}

/** Mounts the volume `data`, where the first pod to use it leaves its UID in `/data/first`. */
export const DATA_KEEPER = container(`[ -e /data/first ] || printf %s "$POD_UID" > /data/first; ${serve()}`, {
  env: [{ name: 'POD_UID', valueFrom: { fieldRef: { fieldPath: 'metadata.uid' } } }],
  volumeMounts: [{ name: 'data', mountPath: '/data' }],
});

export function keepingData(claimName: string): Partial<PodSpec> {
  return { containers: [DATA_KEEPER], volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] };
}
