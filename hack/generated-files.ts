import { stringify } from 'yaml';
import { customResourceDefinitions } from '../src/api/crd.js';
import { apiReference } from './api-reference.js';
import { clusterClassFile, variableTableFile } from './cluster-class.js';
import { roleFiles } from './roles.js';

/** The files that are made from src/api and the table of synced kinds, by their path in the repository. */
export function generatedFiles(): Map<string, string> {
  const definitions = customResourceDefinitions().map((definition): [string, string] => [
    `config/crd/${definition.metadata.name}.yaml`,
    // Kubernetes reads YAML 1.1, where more words than in 1.2 need quotes.
    `# Written by \`make generate\` from src/api.\n${stringify(JSON.parse(JSON.stringify(definition)), { version: '1.1', lineWidth: 0 })}`,
  ]);
  return new Map([
    ...definitions,
    ...roleFiles(),
    clusterClassFile(),
    variableTableFile(),
    ['docs/reference/api.md', apiReference()],
  ]);
}
