import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { host, uniqueName } from '../support/host.js';
import { lab } from '../support/shell.js';

const CHECK = fileURLToPath(new URL('ip-families.sh', import.meta.url));

test.each([
  ['ipv6', '["IPv6"]'],
  ['dual', '["IPv4","IPv6"]'],
  ['dual-v6-first', '["IPv6","IPv4"]'],
])(
  'on a host that is %s, a PreferDualStack Service is the same on both sides and answers, and isolation holds and is measured for each family',
  async (family, families) => {
    host.close();
    const name = uniqueName('family');
    try {
      await lab(['up', '--name', name, '--ip-family', family]);
      const [inTenant, onHost, ...answers] = (await lab(['exec', '--name', name, '--', 'bash', CHECK]))
        .trim()
        .split('\n');
      expect(inTenant).toBe(onHost);
      expect(inTenant?.split(' ')[0]).toBe(families);
      const forEachFamily = (answer: string) => families.split(',').map(() => answer);
      // The first is the answer by name.
      expect(answers).toEqual(['web', ...forEachFamily('web'), ...forEachFamily('Connection refused')]);
    } finally {
      await lab(['down', '--name', name]);
    }
  },
);
