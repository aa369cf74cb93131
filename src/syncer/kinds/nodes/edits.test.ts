import { expect, test } from '@jest/globals';
import { CORDON_TAINT } from '../../../kube/taints.js';
import type { Node } from '../../../kube/resources.js';
import { settings, wire } from '../../syncer.fixture.js';
import { affectsScheduling, COPIED_ANNOTATION, COPIED_STATUS_ANNOTATION, editsOf, isEdited } from './edits.js';
import { copiedStatus, mirrorNode, mirrorStatus } from './translate.js';

const taint = (key: string) => ({ key, effect: 'NoSchedule' });
const amounts = { cpu: '2', 'example.com/gpu': '1' };
const HOST: Node = {
  metadata: { name: 'a', labels: { zone: 'x', pool: 'y' } },
  spec: { taints: [taint('host')] },
  status: { capacity: amounts, allocatable: amounts, conditions: [{ type: 'Flaky', status: 'True' }] },
};
const BARE: Node = { metadata: { name: 'a' }, status: { capacity: { cpu: '2' }, allocatable: { cpu: '2' } } };

function mirrorOf(host: Node, edit: (node: Required<Node>) => unknown = () => undefined): Node {
  const node = wire({ ...mirrorNode(host, false), status: mirrorStatus(host, settings()) }) as Required<Node>;
  Object.assign(node.metadata.annotations ?? {}, { [COPIED_STATUS_ANNOTATION]: copiedStatus(host) });
  edit(node);
  return node;
}

test("nothing of the host's counts as the tenant's, not even its cordon", () => {
  const cordoned = { ...HOST, spec: { unschedulable: true, taints: [CORDON_TAINT, taint('host')] } };
  expect([isEdited(mirrorOf(HOST)), isEdited(mirrorOf(cordoned))]).toEqual([false, false]);
  expect(mirrorOf(cordoned).spec).toEqual(cordoned.spec);
});

test.each<[string, boolean, Parameters<typeof mirrorOf>[1]]>([
  ['a cordon', true, ({ spec }) => Object.assign(spec, { unschedulable: true })],
  ['a taint', true, ({ spec }) => spec.taints?.push(taint('own'))],
  ['a label', true, ({ metadata }) => Object.assign(metadata.labels ?? {}, { own: '' })],
  ["another value for the host's label", true, ({ metadata }) => Object.assign(metadata.labels ?? {}, { zone: 'z' })],
  ['a resource', true, ({ status }) => Object.assign(status.capacity ?? {}, { 'example.com/dongle': '1' })],
  ['an annotation', false, ({ metadata }) => Object.assign(metadata.annotations ?? {}, { note: '' })],
])('%s keeps the Node', (_what, schedules, edit) => {
  const node = mirrorOf(HOST, edit);
  expect([isEdited(node), affectsScheduling(node)]).toEqual([true, schedules]);
});

test("what the host removes goes, and the tenant's stays", () => {
  const own = { type: 'Own', status: 'True' };
  const live = mirrorOf(HOST, ({ metadata, spec, status }) => {
    Object.assign(metadata.labels ?? {}, { zone: 'z' });
    spec.unschedulable = true;
    spec.taints?.push(taint('own'));
    Object.assign(status.capacity ?? {}, { 'example.com/dongle': '1' });
    status.conditions?.push(own);
  });
  expect(mirrorNode(HOST, false, live).metadata.labels).not.toHaveProperty('zone');
  expect(mirrorNode(BARE, false, live).spec).toEqual({ taints: [taint('own'), CORDON_TAINT] });
  const { capacity, allocatable, conditions } = mirrorStatus(BARE, settings(), live);
  const left = { cpu: '2', 'example.com/dongle': '1' };
  expect([capacity, allocatable, conditions]).toEqual([left, left, [own]]);
});

test.each([undefined, 'null', '7', '{"taints":7,"labels":null}'])("with the record %s, all is the host's", (record) => {
  const live = mirrorOf(HOST, ({ metadata }) =>
    Object.assign(metadata.annotations ?? {}, { [COPIED_ANNOTATION]: record }),
  );
  expect(editsOf(live)).toEqual({ labels: {}, taints: [], unschedulable: false });
  expect(mirrorNode(BARE, false, live).spec?.taints).toEqual([]);
});
