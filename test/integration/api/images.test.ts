import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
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
  for (const component of ['apiserver', 'controller-manager', 'scheduler'] as const) {
    expect(theirs).toContain(defaultImage(component, { version, imageRegistry }));
  }
  // kubeadm has the patch release of its own day.
  const anyPatch = (image: string) => image.replace(/(\/etcd:\d+\.\d+\.)\d+/, '$1x');
  expect(theirs.map(anyPatch)).toContain(anyPatch(defaultImage('etcd', { version, imageRegistry })));
  expect(theirs).toContain(defaultDnsImage({ version, imageRegistry }));
});

test('tenants get the etcd that the tests run', () => {
  const tested = /go\.etcd\.io\/etcd\/server\/v3 v([\d.]+)/.exec(readFileSync('hack/lab.d/etcd/go.mod', 'utf8'))?.[1];
  expect(defaultImage('etcd', { version: 'v1.34.3' })).toBe(`registry.k8s.io/etcd:${tested}-0`);
});
