import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { parse } from 'yaml';
import { contentController } from '../../../hack/lab.d/cloud/snapshots.js';
import { Informer } from '../../../src/kube/informer.js';
import type { KubeObject } from '../../../src/kube/objects.js';
import { SNAPSHOT_CONTENTS } from '../../../src/kube/snapshots.js';
import { Program } from '../api-server.js';
import { applyAll } from './cluster-api.js';
import type { Host } from './host.js';

/** Gives a host the snapshot kinds, Kubernetes' snapshot controller and the lab's driver. Returns what ends those two. */
export async function installSnapshots({ server, client }: Host): Promise<() => Promise<unknown>> {
  const { tools, folder, kubeconfig } = server;
  const definitions = join(tools, 'snapshot-crds');
  const files = readdirSync(definitions).filter((name) => name.endsWith('.yaml'));
  await applyAll(
    server,
    files.map((name) => parse(readFileSync(join(definitions, name), 'utf8')) as KubeObject),
  );
  const flags = [`--kubeconfig=${kubeconfig}`, '--kube-api-qps=500', '--kube-api-burst=500'];
  const program = new Program(join(tools, 'snapshot-controller'), flags, join(folder, 'snapshot-controller.log'));
  const log = pino({ level: 'silent' });
  const contents = new Informer(client, SNAPSHOT_CONTENTS, { log });
  const driver = contentController({ client, directory: join(folder, 'volumes') }, contents, log);
  const stopping = new AbortController();
  const running = [contents, driver].map((one) => one.run(stopping.signal));
  return () => {
    stopping.abort();
    return Promise.all([...running, program.end()]);
  };
}
