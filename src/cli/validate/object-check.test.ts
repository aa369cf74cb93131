import { describe, expect, test } from '@jest/globals';
import { kindOf, leastSpec, REFUSALS, specWith } from '../../../test/integration/api/refusals.js';
import { servedKinds } from './kinds.js';
import { ruleProblems } from './object-check.js';
import { validator } from './validate.js';

const validate = validator();

/** The rows that ajv refuses have our own words, not the host's. */
const RULE_MESSAGES = JSON.stringify(servedKinds()).match(/"message":"[^"]*"/g) ?? [];
const isRuleAdvice = (fix: string) => RULE_MESSAGES.some((message) => message.includes(fix));

// The integration tests put the same rows to a real API server.
describe.each(REFUSALS)('$field: $fix', (refusal) => {
  const { field, fix, before, bad, good, spec = (value) => specWith(field, value) } = refusal;
  const { apiVersion, kind } = kindOf(refusal);
  const least = leastSpec(kindOf(refusal));
  const diagnosticsFor = (value: unknown) =>
    validate(JSON.stringify({ apiVersion, kind, metadata: { name: 'a' }, spec: { ...least, ...spec(value) } }))
      .diagnostics;

  // What is bad only as a change is good in a new object.
  for (const value of before ? [...bad, ...good] : good) {
    test(`accepts ${JSON.stringify(value)}`, () => {
      expect(diagnosticsFor(value)).toEqual([]);
    });
  }

  for (const value of before ? [] : bad) {
    test(`refuses ${JSON.stringify(value)}`, () => {
      const words = isRuleAdvice(fix) ? fix : '';
      expect(diagnosticsFor(value)).toMatchObject([{ field, message: expect.stringContaining(words) }]);
    });
  }
});

test.each([
  ['isIP(self)', ['::1', '10.0.0.1'], ['fe80::1%eth0', '::ffff:10.0.0.1', '010.0.0.1', '']],
  ['isCIDR(self)', ['0.0.0.0/0', '10.0.0.1/8', '::/128'], ['10.0.0.0/08', '::/129', '::ffff:a00:0/104', '/8']],
])('%s is as strict as in Kubernetes', (rule, good, bad) => {
  const passes = (value: string) =>
    ruleProblems({ schema: { 'x-kubernetes-validations': [{ rule }] }, value, path: [] }).length === 0;
  expect([...good, ...bad].filter(passes)).toEqual(good);
});
