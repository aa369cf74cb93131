import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { readKubeconfigClient, readKubeconfigServer } from '../../pki/kubeconfig.js';
import { kubeconfigOf, withEntry, withoutEntry } from './entry.js';

const entry = {
  name: 'capn/default/demo',
  server: 'https://127.0.0.1:1',
  caCert: 'ca',
  identity: { cert: 'c', key: 'k' },
};

const OWN = `# mine
clusters:
  - name: host # the real one
    cluster:
      server: https://host.test
      extensions: [1]
users: []
contexts: []
current-context: host
`;

test('a kubeconfig reads back', () => {
  const text = kubeconfigOf(entry);
  expect({ name: entry.name, ...readKubeconfigServer(text), identity: readKubeconfigClient(text) }).toEqual(entry);
});

test('merging twice adds one entry, and keeps comments and the current context', () => {
  const merged = withEntry(withEntry(OWN, { ...entry, server: 'https://127.0.0.1:2' }), entry);
  expect(merged).toMatch(/^# mine\n.*# the real one/s);
  expect(parse(merged)).toMatchObject({
    clusters: [parse(OWN).clusters[0], { name: entry.name, cluster: { server: entry.server } }],
    users: [{ name: entry.name }],
    contexts: [{ name: entry.name, context: { namespace: 'default' } }],
    'current-context': 'host',
  });
});

test.each(['', 'clusters: null\n', '{"clusters": []}'])('an entry goes into %j', (text) => {
  expect(parse(withEntry(text, entry)).clusters).toMatchObject([{ name: entry.name }]);
});

test('removal leaves the rest, and no current context that is gone', () => {
  const switched = withEntry(OWN, entry).replace('current-context: host', `current-context: ${entry.name}`);
  expect(parse(withoutEntry(switched, entry))).toEqual({ ...parse(OWN), 'current-context': '' });
  expect(parse(withoutEntry(withEntry(OWN, entry), entry))).toEqual(parse(OWN));
});

test("removal leaves a later connect's entry", () => {
  const later = withEntry(OWN, { ...entry, server: 'https://127.0.0.1:2' });
  expect(withoutEntry(later, entry)).toBe(later);
});
