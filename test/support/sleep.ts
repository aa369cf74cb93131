import { expect } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { CONFIG_MAPS, type Event, EVENTS } from '../../src/kube/resources.js';
import { capn } from './capn.js';
import { host, read } from './host.js';
import { kubectl } from './shell.js';
import { asList, type ClusterName, podsOf } from './tenant.js';

export const sleepState = async (cluster: ClusterName) =>
  (await read(NESTED_CONTROL_PLANES, cluster)).status?.sleep?.state;

export async function putToSleep(cluster: ClusterName, ...flags: string[]): Promise<void> {
  await capn(['sleep', cluster.name, '-n', cluster.namespace, ...flags]);
  expect(await podsOf(cluster)).toEqual([]);
}

/** The messages of the events with that reason in the Cluster's namespace. */
export async function eventsAbout(
  { namespace }: ClusterName,
  reason: string,
  isWanted = (_event: Event) => true,
): Promise<string[]> {
  const events = await host.list(EVENTS, { namespace });
  return events.filter((event) => event.reason === reason && isWanted(event)).map(({ message = '' }) => message);
}

/** What the manager has said about each wake. */
export const wakes = (cluster: ClusterName) => eventsAbout(cluster, 'Waking');

export const ADD_ON = { name: 'add-on' };

/** An add-on for every Cluster of the namespace: a Namespace, which core also keeps a watch on, with that label. */
export async function setAddOn(namespace: string, colour: string): Promise<void> {
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { ...ADD_ON, labels: { colour } } };
  await host.apply(CONFIG_MAPS, { metadata: { namespace, ...ADD_ON }, data: { object: JSON.stringify(object) } });
  const set = {
    apiVersion: 'addons.cluster.x-k8s.io/v1beta2',
    kind: 'ClusterResourceSet',
    metadata: { namespace, ...ADD_ON },
    spec: {
      strategy: 'Reconcile',
      clusterSelector: { matchExpressions: [{ key: 'no-add-on', operator: 'DoesNotExist' }] },
      resources: [{ kind: 'ConfigMap', ...ADD_ON }],
    },
  };
  await kubectl(['apply', '-f', '-'], { input: asList([set]) });
}
