import { test } from '@jest/globals';
import { crowd, expectNoServiceLinks } from '../support/crowd.js';
import { useLab } from '../support/suite.js';
import { createTenant } from '../support/tenant.js';

const newNamespace = useLab('crowded');

test('a control plane starts among 3,000 Services that all have an address', async () => {
  const namespace = await newNamespace();
  await crowd(namespace, 3000);
  await expectNoServiceLinks(await createTenant({ namespace, name: 'demo' }));
});
