import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { defaultDnsImage, defaultImage } from '../../../src/controllers/control-plane/components/images.js';

const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' }).trim();

// The lab makes its images under our names, so it would hide a name that upstream does not have.
test.each([
  ['', undefined],
  ['+vendor.1', undefined],
  ['', 'mirror.example.com/k8s'],
])("our image names are kubeadm's, with build %j and registry %s", (build, imageRegistry) => {
  const kubeadm = join(output('hack/lab', 'tools'), 'kubeadm');
  // Given a whole version, kubeadm asks no server.
  const version = `${/^v([\d.]+)/.exec(output(kubeadm, 'version', '-o', 'short'))?.[1]}${build}`;
  const flags = [`--kubernetes-version=v${version}`, ...(imageRegistry ? [`--image-repository=${imageRegistry}`] : [])];
  const theirs = output(kubeadm, 'config', 'images', 'list', ...flags).split('\n');
  for (const component of ['etcd', 'apiserver', 'controller-manager', 'scheduler'] as const) {
    expect(theirs).toContain(defaultImage(component, { version, imageRegistry }));
  }
  expect(theirs).toContain(defaultDnsImage({ version, imageRegistry }));
});
