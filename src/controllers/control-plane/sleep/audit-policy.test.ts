import { expect, test } from '@jest/globals';
import { SYSTEM_USERS, SYNCER_USER } from '../../../api/names.js';
import { type AuditPolicy, policyForUse } from './audit-policy.js';

type Rule = AuditPolicy['rules'][number] & { verbs?: string[] };

function levelOf({ rules }: { rules: readonly Rule[] }, user: string, verb: string): string {
  const has = (list: readonly string[] | undefined, one: string) => !list?.length || list.includes(one);
  return rules.find(({ users, verbs }) => has(users, user) && has(verbs, verb))?.level ?? 'None';
}

test("without a policy of the user's it is the released one, so that no pod is replaced", () => {
  expect(JSON.stringify(policyForUse(undefined))).toBe(
    `{"omitStages":["RequestReceived"],"rules":[{"level":"None","users":${JSON.stringify(SYSTEM_USERS)}},{"level":"Metadata"}]}`,
  );
});

test.each<[Rule[]]>([
  [[{ level: 'Metadata', verbs: ['create'] }]],
  [[{ level: 'None', verbs: ['get'] }, { level: 'RequestResponse' }]],
  [[{ level: 'None', users: ['ada'] }, { level: 'Request' }]],
  [[{ level: 'None', users: ['ada', SYNCER_USER] }, { level: 'Request' }]],
])("%j hides no user's request, and changes nothing else", (rules) => {
  const policy = policyForUse({ rules });
  for (const verb of ['get', 'create']) {
    expect(levelOf(policy, 'ada', verb)).toBe(levelOf({ rules }, 'ada', verb).replace('None', 'Metadata'));
    expect(levelOf(policy, SYNCER_USER, verb)).toBe(levelOf({ rules }, SYNCER_USER, verb));
  }
});
