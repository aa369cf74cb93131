import type { Command } from 'commander';
import { podSearchDomains, processCommand, type ProcessFlags, runProcess } from './process-command.js';

export function managerCommand(): Command {
  return processCommand('manager', 'run the controllers')
    .option('--namespace <name>', 'reconcile only the objects in this namespace')
    .option('--watch-filter <value>', 'reconcile only the objects with this cluster.x-k8s.io/watch-filter label')
    .option('--host-dns-domain <domain>', "the host's cluster domain (default: the pod's, or cluster.local)")
    .option('--service-cidr <ranges>', "the host's Service ranges, or auto for those that it publishes", 'auto')
    .option('--image <name>', "the image of backup and restore Jobs (default: this pod's)")
    .option('--image-registry <name>', 'a mirror that every control plane may take its images from')
    .option('--concurrency <number>', 'how many objects of a kind are reconciled at once', '10')
    .option('--max-concurrent-reconciles <number>', 'the same, as cluster-api-operator names it')
    .action(async (flags: ProcessFlags & Record<string, unknown>) => {
      const { runManager } = await import('../../controllers/manager.js');
      const { parseSettings } = await import('../../controllers/settings.js');
      const { clusterDomain, nodeDomains } = podSearchDomains();
      const settings = parseSettings({
        ...flags,
        concurrency: flags.maxConcurrentReconciles ?? flags.concurrency,
        podName: process.env.POD_NAME,
        serviceCidr: flags.serviceCidr === 'auto' ? undefined : flags.serviceCidr,
        hostDnsDomain: flags.hostDnsDomain || (clusterDomain ?? 'cluster.local'),
        nodeSearchDomains: nodeDomains,
      });
      await runProcess(flags, settings, (options, signal) => runManager({ ...options, settings }, signal));
    });
}
