import { SYSTEM_USERS } from '../../../api/names.js';

interface Rule {
  readonly level?: string;
  readonly users?: readonly string[];
  readonly omitStages?: readonly string[];
}

export interface AuditPolicy {
  readonly rules: readonly Rule[];
  readonly omitStages?: readonly string[];
}

const ONE_EVENT = ['RequestReceived'];
const OTHERS = [{ level: 'None', users: SYSTEM_USERS }, { level: 'Metadata' }];

/** Every request has this stage. */
const withEnd = (omitted: readonly string[] | undefined): string[] | undefined =>
  omitted?.filter((stage) => stage !== 'ResponseComplete');

function revealing(rule: Rule): Rule[] {
  if (rule.level !== 'None') return [{ ...rule, omitStages: withEnd(rule.omitStages) }];
  // An empty list matches every user.
  const users = rule.users?.length ? rule.users.filter((user) => SYSTEM_USERS.includes(user)) : SYSTEM_USERS;
  const raised = { ...rule, level: 'Metadata', omitStages: ONE_EVENT };
  return users.length > 0 ? [{ ...rule, users }, raised] : [raised];
}

/**
 * The policy of an API server that must report use. It has one for both its log and its webhook, so what the user's
 * would leave out is recorded as metadata, but for the requests of the control plane itself.
 */
export function policyForUse(own: AuditPolicy | undefined): AuditPolicy {
  if (!own) return { omitStages: ONE_EVENT, rules: OTHERS };
  const others = OTHERS.map((rule) => ({ ...rule, omitStages: ONE_EVENT }));
  return { omitStages: withEnd(own.omitStages), rules: [...own.rules.flatMap(revealing), ...others] };
}
