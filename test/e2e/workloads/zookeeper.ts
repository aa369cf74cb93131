import { expect } from '@jest/globals';
import { SERVICES, STATEFUL_SETS } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { lab } from '../../support/shell.js';
import { container, replicated } from '../../support/workloads/manifests.js';
import { labTest, WAIT_SECONDS } from '../../support/workloads/network.js';
import type { Target } from '../../support/workloads/target.js';

const JAVA = 'java -Xmx64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1';

// As ZooKeeper's charts do it: a member finds its peers' domain in its own name, and listens at its own full name.
const START = `
set -e
cd /tmp
domain=$(hostname -d)
echo $((\${HOSTNAME##*-} + 1)) > myid
printf '%s\\n' dataDir=/tmp clientPort=2181 tickTime=2000 initLimit=10 syncLimit=5 admin.enableServer=false > zoo.cfg
for n in 0 1 2; do echo "server.$((n + 1))=zk-$n.$domain:2888:3888"; done >> zoo.cfg
exec ${JAVA} org.apache.zookeeper.server.quorum.QuorumPeerMain zoo.cfg`;

export function zookeeper(target: () => Target): void {
  labTest('three ZooKeepers form a quorum, and one reads what another was given', async () => {
    await lab(['software', 'zookeeper']);
    const space = await target().namespace();
    await space.create(SERVICES, 'peers', { spec: { clusterIP: 'None', selector: { app: 'zk' } } });
    const member = container(START, {
      image: 'zookeeper:3',
      readinessProbe: { tcpSocket: { port: 2181 }, periodSeconds: 2 },
    });
    await space.create(STATEFUL_SETS, 'zk', {
      spec: {
        ...replicated('zk', { containers: [member] }),
        replicas: 3,
        serviceName: 'peers',
        podManagementPolicy: 'Parallel',
      },
    });
    await space.untilPods('zk', 3);
    const shell = (script: string) => space.kubectl(['exec', 'zk-0', '--', 'sh', '-c', script]);
    await eventually(async () => {
      const modes = await shell('for n in 0 1 2; do echo srvr | nc zk-$n.peers 2181; done | grep Mode | sort');
      expect(modes).toBe('Mode: follower\nMode: follower\nMode: leader\n');
    }, WAIT_SECONDS);
    const client = (name: string) => `${JAVA} org.apache.zookeeper.ZooKeeperMain -server ${name}.peers`;
    await shell(`${client('zk-1')} create /greeting hello`);
    expect(await shell(`${client('zk-2')} get /greeting`)).toMatch(/^hello$/m);
    await space.kubectl(['delete', 'statefulset/zk', '--wait=false']);
  });
}
