import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { loadEndpoint } from '../../../src/kube/endpoint.js';
import type { Pod } from '../../../src/kube/resources.js';
import { eventually } from '../eventually.js';
import { IN_LAB } from '../site.js';
import { dialThroughRelay } from '../relay.js';
import { PORT } from './manifests.js';

/** Long enough for a kubelet's periodic sync, or a back-off, on a busy machine. */
export const WAIT_SECONDS = 180;

/** For a test that needs the lab's provisioner, or pods that call back into this process. */
export const labTest = IN_LAB ? test.concurrent : test.concurrent.skip;

/** The trimmed body, or undefined for a 404. Each call is a new connection, so that it is routed anew. */
export async function download(host: string | undefined, port: number | undefined, path = '/') {
  if (!host || !port) throw new Error(`there is no address yet: ${host}:${port}`);
  const relayed = IN_LAB || host === '127.0.0.1' ? undefined : await dialThroughRelay(host, port);
  const route = relayed ? { createConnection: () => relayed } : { agent: false };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = get({ host, port, path, timeout: 3000, ...route }, resolve).on('error', reject);
    request.on('timeout', () => request.destroy(new Error(`${host}:${port} does not answer`)));
  });
  const body = await text(response);
  if (response.statusCode === 404) return undefined;
  if (response.statusCode !== 200) throw new Error(`${host}:${port}${path} answers ${response.statusCode}`);
  return body.trim();
}

/** Waits until that pod, and no other, answers many requests in a row. */
export function untilAnswers(host: string | undefined, port: number | undefined, podName: string): Promise<void> {
  return eventually(async () => {
    for (let tries = 0; tries < 12; tries++) expect(await download(host, port)).toBe(podName);
  }, WAIT_SECONDS);
}

/** A file of a pod that serves, or undefined if it has none there. */
export function fileOf(pod: Pod, path: string): Promise<string | undefined> {
  return eventually(() => download(pod.status?.podIP, PORT, path));
}

export async function environmentOf(pod: Pod): Promise<Record<string, string>> {
  const lines = (await fileOf(pod, '/env'))?.split('\n') ?? [];
  return Object.fromEntries(lines.map((line) => [line.slice(0, line.indexOf('=')), line.slice(line.indexOf('=') + 1)]));
}

/** Listens where pods can reach this process: it shares its network with the lab's API server. */
export async function listenForPods(server: Server): Promise<AddressInfo> {
  await once(server.listen(0, new URL(loadEndpoint().server).hostname).unref(), 'listening');
  return server.address() as AddressInfo;
}
