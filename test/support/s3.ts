import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from 'minio';
import { eventually } from './eventually.js';
import { lab } from './shell.js';
import { TEST_ADDRESS } from './site.js';

export const BUCKET = 'backups';

export interface S3 {
  readonly port: number;
  readonly client: Client;
  /** What the manual's commands read. */
  readonly env: Record<string, string>;
  readonly stop: () => Promise<void>;
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** SeaweedFS, with one bucket that only one key opens. */
export async function startS3(): Promise<S3> {
  const weed = join((await lab(['seaweedfs'])).trim(), 'bin/weed');
  const folder = mkdtempSync(join(tmpdir(), 'capn-s3-'));
  const [accessKey, secretKey] = ['tests', randomBytes(16).toString('hex')];
  const identity = {
    name: 'tests',
    credentials: [{ accessKey, secretKey }],
    actions: ['Admin', 'Read', 'Write', 'List'],
  };
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities: [identity] }));
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  const flags = [
    `-ip=${TEST_ADDRESS}`,
    '-dir=.',
    '-s3',
    '-s3.config=s3.json',
    '-s3.port.iceberg=0',
    '-master.volumeSizeLimitMB=64',
    '-volume.max=50',
    '-volume.minFreeSpace=0',
    '-master.telemetry=false',
  ];
  const child = spawn(weed, ['server', ...flags, ...names.map((name, index) => `-${name}=${ports[index]}`)], {
    cwd: folder,
    stdio: 'ignore',
  });
  const closed = once(child, 'close');
  const stop = async () => {
    child.kill('SIGKILL');
    await closed;
    rmSync(folder, { recursive: true });
  };
  const [port = 0] = ports;
  const client = new Client({ endPoint: TEST_ADDRESS, port, useSSL: false, accessKey, secretKey, region: 'us-east-1' });
  await eventually(async () => {
    if (!(await client.bucketExists(BUCKET))) await client.makeBucket(BUCKET);
    await client.putObject(BUCKET, 'ready', 'ready');
  }, 120).catch((error: unknown) => stop().then(() => Promise.reject(error)));
  const env = {
    BUCKET_URL: `http://${TEST_ADDRESS}:${port}/${BUCKET}`,
    AWS_ACCESS_KEY_ID: accessKey,
    AWS_SECRET_ACCESS_KEY: secretKey,
    PASSPHRASE: 'correct $(horse) "battery"',
  };
  return { port, client, env, stop };
}
