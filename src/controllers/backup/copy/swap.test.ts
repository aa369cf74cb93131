import { expect, test } from '@jest/globals';
import { TENANT_LABEL } from '../../../api/labels.js';
import { isOwnVolume } from './swap.js';

test.each([
  ['that has its label', 'ours', 'earlier', true],
  ['that is bound to its claim and not yet labelled', undefined, 'claim', true],
  ['of another tenant, which its claim only names', 'theirs', 'other', false],
  ['of the host, which its claim only names', undefined, undefined, false],
])('whether a swap may take from a tenant a volume %s', (_, tenant, uid, isOwn) => {
  const labels = tenant ? { [TENANT_LABEL]: tenant } : undefined;
  const volume = { metadata: { name: 'volume', labels }, spec: { claimRef: { uid } } };
  const claim = { metadata: { name: 'data', uid: 'claim' }, spec: { volumeName: 'volume' } };
  expect(isOwnVolume(volume, claim, 'ours')).toBe(isOwn);
});
