import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { KubeObject } from './objects.js';
import { Store } from './store.js';

test('an index always agrees with a scan', () => {
  const tags = ['x', 'y', 'z'];
  const step = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.option(fc.array(fc.constantFrom(...tags))));
  const property = fc.property(fc.array(step), (steps) => {
    const store = new Store<KubeObject>({ tag: ({ metadata }) => metadata.finalizers ?? [] });
    const model = new Map<string, string[] | null>(steps);
    for (const [name, finalizers] of steps) {
      if (finalizers) store.set({ metadata: { namespace: 'n', name, finalizers } });
      else store.delete(`n/${name}`);
    }
    for (const [name, finalizers] of model)
      expect(store.get(`n/${name}`)?.metadata.finalizers ?? null).toBe(finalizers);
    for (const tag of tags) {
      const found = store.lookUp('tag', tag).map(({ metadata }) => metadata.name);
      expect(found.sort()).toEqual([...model.keys()].filter((name) => model.get(name)?.includes(tag)).sort());
    }
  });
  fc.assert(property, { seed: 1 });
});

test('an unknown index is an error and not an empty answer', () => {
  expect(() => new Store().lookUp('owner', 'a')).toThrow('no index named owner');
});
