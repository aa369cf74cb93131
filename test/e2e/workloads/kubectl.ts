import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PODS } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { container, IDLE, IMAGE, PORT, serve } from '../../support/workloads/manifests.js';
import { download, fileOf } from '../../support/workloads/network.js';
import { during, ECHO, PROTOCOLS } from './session.js';
import { shared, type Target } from '../../support/workloads/target.js';

export function kubectl(target: () => Target): void {
  const workshop = shared(async () => {
    const space = await target().namespace();
    const crashOnce = `[ -e /state/ran ] || { touch /state/ran; echo first run; exit 1; }; seq 5; ${IDLE}`;
    const [pod] = await Promise.all([
      space.runPod('shell', {
        containers: [container(`echo started; ${serve()}`), container(ECHO, { name: 'echo', stdin: true })],
      }),
      space.createPod('phoenix', {
        containers: [container(crashOnce, { volumeMounts: [{ name: 'state', mountPath: '/state' }] })],
        volumes: [{ name: 'state', emptyDir: {} }],
      }),
    ]);
    await fileOf(pod, '/');
    return space;
  });

  test.concurrent('kubectl logs shows all lines, the last lines and the previous run', async () => {
    const space = await workshop();
    await space.until(PODS, 'phoenix', { status: { containerStatuses: [{ restartCount: 1, ready: true }] } });
    await eventually(async () => expect(await space.kubectl(['logs', 'phoenix'])).toBe('1\n2\n3\n4\n5\n'));
    expect(await space.kubectl(['logs', 'phoenix', '--tail=2'])).toBe('4\n5\n');
    expect(await space.kubectl(['logs', 'phoenix', '--previous'])).toBe('first run\n');
  });

  test.concurrent('kubectl logs follows new lines', async () => {
    const space = await workshop();
    await during(space, ['logs', 'shell', '-c', 'main', '--follow'], {}, async (session) => {
      await session.until(/^started$/m);
      await space.kubectl(['exec', 'shell', '-c', 'main', '--', 'sh', '-c', 'echo news > /proc/1/fd/1']);
      expect((await session.until(/^started\n(.*)\n/m))[1]).toBe('news');
    });
  });

  test.concurrent('kubectl logs gives the reason for a refusal', async () => {
    const space = await workshop();
    await expect(space.kubectl(['logs', 'shell', '-c', 'main', '--previous'])).rejects.toThrow(
      /previous terminated container "main" in pod "shell" not found/,
    );
  });

  for (const { protocol, webSockets, verb } of PROTOCOLS) {
    const env = { KUBECTL_REMOTE_COMMAND_WEBSOCKETS: webSockets, KUBECTL_PORT_FORWARD_WEBSOCKETS: webSockets };
    const word = protocol.toLowerCase();
    // kubectl falls back from WebSocket to SPDY in silence. At -v=6 it logs each request, and the two differ in verb.
    const upgraded = new RegExp(`verb="${verb}" url="[^"]*" status="101 `);

    test.concurrent(`kubectl exec carries input, output, the exit code and a refusal over ${protocol}`, async () => {
      const space = await workshop();
      const exec = (command: string[], input?: string) =>
        space.kubectl(['exec', '-i', 'shell', '-c', 'main', '--', ...command], { env, input });
      expect(await exec(['tr', 'a-z', 'A-Z'], 'quiet words')).toBe('QUIET WORDS');
      await expect(exec(['sh', '-c', 'echo out; echo err >&2; exit 3'])).rejects.toMatchObject({
        exitCode: 3,
        stdout: 'out\n',
        stderr: expect.stringMatching(/^err$/m),
      });
      const script = 'a b'.repeat(30_000);
      expect(await exec(['echo', '-n', script])).toBe(script);
      await expect(exec(['no-such-program'])).rejects.toThrow(/executable file not found/);
      await during(space, ['exec', '-v=6', 'shell', '-c', 'main', '--', 'true'], env, (session) =>
        session.until(upgraded),
      );
    });

    test.concurrent(`kubectl attach talks to a container over ${protocol}`, async () => {
      const space = await workshop();
      await during(space, ['attach', '-v=6', '-i', 'shell', '-c', 'echo'], env, async (session) => {
        await session.until(new RegExp(`^got ${word}$`, 'm'), word);
        expect(await space.kubectl(['logs', 'shell', '-c', 'echo'])).toContain(`got ${word}\n`);
        await session.until(upgraded);
      });
    });

    test.concurrent(`kubectl cp copies a binary file there and back over ${protocol}`, async () => {
      const space = await workshop();
      const folder = await mkdtemp(join(tmpdir(), 'capn-cp-'));
      const bytes = randomBytes(1 << 20);
      try {
        await writeFile(join(folder, 'sent'), bytes);
        await space.kubectl(['cp', '-c', 'main', join(folder, 'sent'), `shell:/${word}`], { env });
        await space.kubectl(['cp', '-c', 'main', `shell:/${word}`, join(folder, 'received')], { env });
        expect(bytes.equals(await readFile(join(folder, 'received')))).toBe(true);
      } finally {
        await rm(folder, { recursive: true });
      }
    });

    test.concurrent(`kubectl debug opens a shell beside a container over ${protocol}`, async () => {
      const flags = ['-i', `--image=${IMAGE}`, `--container=${word}`, '--target=main', '--profile=baseline'];
      await during(await workshop(), ['debug', 'shell', ...flags, '--', 'sh'], env, async (session) => {
        const [, seen] = await session.until(/^sees (\w+)$/m, 'echo sees $(cat /proc/1/root/index.html)');
        expect(seen).toBe('shell');
      });
    });

    test.concurrent(`kubectl port-forward reaches a pod over ${protocol}`, async () => {
      const args = ['port-forward', '-v=6', '--address=127.0.0.1', 'shell', `:${PORT}`];
      await during(await workshop(), args, env, async (session) => {
        const [, port] = await session.until(/Forwarding from 127.0.0.1:(\d+) /);
        await session.until(upgraded);
        await eventually(async () => expect(await download('127.0.0.1', Number(port))).toBe('shell'));
      });
    });
  }
}
