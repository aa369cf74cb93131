import { expect, test } from '@jest/globals';
import {
  SERVICE_ACCOUNTS,
  CLAIMS,
  CONFIG_MAPS,
  PODS,
  type Pod,
  SECRETS,
  SERVICES,
  type Volume,
} from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { read, uniqueName } from '../../support/host.js';
import { claimSpec, container, serve, serviceSpec } from '../../support/workloads/manifests.js';
import { environmentOf, fileOf, WAIT_SECONDS, untilAnswers } from '../../support/workloads/network.js';
import type { Target } from '../../support/workloads/target.js';

/** Each volume is mounted at `/<its name>`. */
function mounting(volumes: Volume[]) {
  const volumeMounts = volumes.map(({ name }) => ({ name, mountPath: `/${name}` }));
  return { volumes, containers: [container(serve(), { volumeMounts })] };
}

function untilFiles(pod: Pod, wanted: Record<string, unknown>): Promise<void> {
  return eventually(async () => {
    const files = await Promise.all(Object.keys(wanted).map(async (path) => [path, await fileOf(pod, path)]));
    expect(Object.fromEntries(files)).toEqual(wanted);
  }, WAIT_SECONDS);
}

const field = (name: string, fieldPath: string) => ({ name, valueFrom: { fieldRef: { fieldPath } } });

export function environment(target: () => Target): void {
  test.concurrent('ConfigMap, Secret and projected volumes stay current, and optional ones fill in', async () => {
    const space = await target().namespace();
    const write = async (name: string, word: string) => {
      await space.apply(CONFIG_MAPS, name, { data: { plain: word } });
      await space.apply(SECRETS, name, { data: { hidden: btoa(`secret ${word}`) } });
    };
    await write('direct', 'one');
    await write('part', 'two');
    const pod = await space.runPod(
      'reader',
      mounting([
        { name: 'map', configMap: { name: 'direct' } },
        { name: 'secret', secret: { secretName: 'direct', items: [{ key: 'hidden', path: 'renamed' }] } },
        { name: 'both', projected: { sources: [{ configMap: { name: 'part' } }, { secret: { name: 'part' } }] } },
        { name: 'late-map', configMap: { name: 'late', optional: true } },
        { name: 'late-secret', secret: { secretName: 'late', optional: true } },
      ]),
    );
    const showing = (direct: string, part: string, late?: string) => ({
      '/map/plain': direct,
      '/secret/renamed': `secret ${direct}`,
      '/both/plain': part,
      '/both/hidden': `secret ${part}`,
      '/late-map/plain': late,
      '/late-secret/hidden': late && `secret ${late}`,
    });
    await untilFiles(pod, showing('one', 'two'));

    // Touching the pod would spare the wait for the kubelet's next round, but could be what carries the change over.
    await Promise.all([write('direct', 'three'), write('part', 'four'), write('late', 'five')]);
    await untilFiles(pod, showing('three', 'four', 'five'));
    expect((await space.read(PODS, 'reader')).status?.containerStatuses).toEqual(pod.status?.containerStatuses);
  });

  test.concurrent('env beats envFrom, which beats service variables, and all three expand', async () => {
    const space = await target().namespace();
    const ip = (await space.create(SERVICES, 'my-web', { spec: serviceSpec('web') })).spec?.clusterIP;
    const api = (await read(SERVICES, { namespace: 'default', name: 'kubernetes' }, target().client)).spec?.clusterIP;
    const data = {
      MY_WEB_SERVICE_PORT: 'envFrom',
      KUBERNETES_PORT_443_TCP_PROTO: 'envFrom',
      BOTH: 'envFrom',
      MAP: 'map',
    };
    await space.create(CONFIG_MAPS, 'settings', { data });
    await space.create(SECRETS, 'settings', { stringData: { WORD: 'hush' } });
    const main = container(serve(), {
      envFrom: [
        { configMapRef: { name: 'settings' } },
        { secretRef: { name: 'settings' }, prefix: 'SECRET_' },
        { configMapRef: { name: 'absent', optional: true } },
      ],
      env: [
        { name: 'BOTH', value: 'env' },
        { name: 'MY_WEB_PORT', value: 'env' },
        { name: 'KEY', valueFrom: { secretKeyRef: { name: 'settings', key: 'WORD' } } },
        { name: 'EXPANDED', value: '$(MY_WEB_SERVICE_HOST) $(MY_WEB_SERVICE_PORT) $(MAP) $(BOTH) $(UNKNOWN) $$(MAP)' },
      ],
    });
    const [linked, unlinked] = await Promise.all([
      space.runPod('linked', { containers: [main] }).then(environmentOf),
      space.runPod('unlinked', { enableServiceLinks: false }).then(environmentOf),
    ]);

    const kubernetes = {
      KUBERNETES_SERVICE_HOST: api,
      KUBERNETES_SERVICE_PORT: '443',
      KUBERNETES_SERVICE_PORT_HTTPS: '443',
      KUBERNETES_PORT: `tcp://${api}:443`,
      KUBERNETES_PORT_443_TCP: `tcp://${api}:443`,
      KUBERNETES_PORT_443_TCP_ADDR: api,
      KUBERNETES_PORT_443_TCP_PORT: '443',
      KUBERNETES_PORT_443_TCP_PROTO: 'tcp',
    };
    expect(unlinked).toMatchObject(kubernetes);
    expect(linked).toMatchObject({
      ...kubernetes,
      ...data,
      MY_WEB_SERVICE_HOST: ip,
      MY_WEB_SERVICE_PORT_HTTP: '80',
      MY_WEB_PORT_80_TCP: `tcp://${ip}:80`,
      MY_WEB_PORT: 'env',
      BOTH: 'env',
      KEY: 'hush',
      SECRET_WORD: 'hush',
      EXPANDED: `${ip} envFrom map env $(UNKNOWN) $(MAP)`,
    });
    const services = (variables: object) =>
      Object.keys(variables)
        .filter((name) => name.endsWith('_SERVICE_HOST'))
        .sort();
    expect(services(linked)).toEqual(['KUBERNETES_SERVICE_HOST', 'MY_WEB_SERVICE_HOST']);
    expect(services(unlinked)).toEqual(['KUBERNETES_SERVICE_HOST']);
  });

  test.concurrent('the downward API shows the pod as its own cluster does, and its files stay current', async () => {
    const space = await target().namespace();
    await space.create(SERVICE_ACCOUNTS, 'robot', {});
    const items = ['name', 'namespace', 'uid', 'labels', 'annotations'].map((path) => ({
      path,
      fieldRef: { fieldPath: `metadata.${path}` },
    }));
    const note = { path: 'note', fieldRef: { fieldPath: "metadata.annotations['note']" } };
    const { volumes, containers } = mounting([
      { name: 'self', downwardAPI: { items } },
      { name: 'projected', projected: { sources: [{ downwardAPI: { items: [...items, note] } }] } },
    ]);
    const env = [
      field('NAME', 'metadata.name'),
      field('NAMESPACE', 'metadata.namespace'),
      field('POD_UID', 'metadata.uid'),
      field('ACCOUNT', 'spec.serviceAccountName'),
      field('NODE', 'spec.nodeName'),
      field('IP', 'status.podIP'),
      field('LABEL', "metadata.labels['app']"),
      field('NOTE', "metadata.annotations['note']"),
    ];
    const pod = await space.runPod(
      'curious',
      { serviceAccountName: 'robot', volumes, containers: containers.map((one) => ({ ...one, env })) },
      { annotations: { note: 'first' } },
    );
    expect(await environmentOf(pod)).toMatchObject({
      HOSTNAME: 'curious',
      NAME: 'curious',
      NAMESPACE: space.name,
      POD_UID: pod.metadata.uid,
      ACCOUNT: 'robot',
      NODE: pod.spec?.nodeName,
      IP: pod.status?.podIP,
      LABEL: 'curious',
      NOTE: 'first',
    });
    // From 1.35, a pod gets its Node's zone and region when it is bound.
    const topology = Object.entries(pod.metadata.labels ?? {})
      .filter(([key]) => key.startsWith('topology.kubernetes.io/'))
      .map(([key, value]) => `\n${key}="${value}"`)
      .join('');
    for (const folder of ['/self', '/projected']) {
      expect(await fileOf(pod, `${folder}/name`)).toBe('curious');
      expect(await fileOf(pod, `${folder}/namespace`)).toBe(space.name);
      expect(await fileOf(pod, `${folder}/uid`)).toBe(pod.metadata.uid);
      expect(await fileOf(pod, `${folder}/labels`)).toBe(`app="curious"${topology}`);
    }

    await space.patch(PODS, 'curious', { metadata: { labels: { tier: 'new' }, annotations: { note: 'a "second"' } } });
    await untilFiles(pod, { '/self/labels': `app="curious"\ntier="new"${topology}`, '/projected/note': 'a "second"' });
    const annotations = (await fileOf(pod, '/self/annotations'))?.split('\n');
    expect(annotations).toEqual([
      expect.stringMatching(/^kubernetes\.io\/config\.seen="[-\dT:]+\.\d{9}Z"$/),
      'kubernetes.io/config.source="api"',
      'note="a \\"second\\""',
    ]);
  });

  test.concurrent('a pod made before its claim, ConfigMap and Service says what it lacks, and then runs', async () => {
    const space = await target().namespace();
    const pod = await space.createPod(
      'early',
      mounting([
        { name: 'settings', configMap: { name: 'settings' } },
        { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
      ]),
    );
    await space.create(CLAIMS, 'data', { spec: claimSpec() });
    await space.untilEvent(pod, 'FailedMount', /configmap "settings" not found/);
    await space.create(CONFIG_MAPS, 'settings', { data: { word: 'at last' } });
    expect(await fileOf(await space.untilReady('early'), '/settings/word')).toBe('at last');
    const service = await space.create(SERVICES, 'early', { spec: serviceSpec('early') });
    await untilAnswers(service.spec?.clusterIP, 80, 'early');
  });

  test.concurrent('objects stay apart when their names and namespaces would join into the same text', async () => {
    const c = uniqueName('c');
    const run = async (name: string, namespace: string) => {
      const space = await target().namespace(namespace);
      await space.create(CONFIG_MAPS, name, { data: { owner: namespace } });
      const service = await space.create(SERVICES, name, { spec: serviceSpec(name) });
      const pod = await space.runPod(name, mounting([{ name: 'map', configMap: { name } }]));
      await untilAnswers(service.spec?.clusterIP, 80, name);
      return fileOf(pod, '/map/owner');
    };
    expect(await Promise.all([run('a-x-b', c), run('a', `b-x-${c}`)])).toEqual([c, `b-x-${c}`]);
  });
}
