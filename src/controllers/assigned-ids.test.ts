import { expect, test } from '@jest/globals';
import { assignedIds } from './assigned-ids.js';

test.each([
  ['1000660000/10000', '1000670000/10000', { user: 1000660000, fsGroup: 1000670000 }],
  ['5000-5999', '7000-7009,8000/10', { user: 5000, fsGroup: 7000 }],
  ['1000660000/10000', undefined, { user: 1000660000, fsGroup: 1000660000 }],
  // Never root.
  ['0/10000', undefined, undefined],
  ['many', '7000/10', undefined],
  [undefined, undefined, undefined],
])('the users %s and the groups %s give %j', (users, groups, ids) => {
  const annotations = {
    ...(users && { 'openshift.io/sa.scc.uid-range': users }),
    ...(groups && { 'openshift.io/sa.scc.supplemental-groups': groups }),
  };
  expect(assignedIds({ metadata: { name: 'team', annotations } })).toEqual(ids);
});
