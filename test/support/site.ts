import { join } from 'node:path';

const { CAPN_SITE = 'lab', CAPN_LAB, CAPN_LAB_CACHE = '', CAPN_LAB_AUDIT_LOG = '' } = process.env;

/** Where the host is: in the lab, on loopback with the provider in this process, or anywhere that a kubeconfig names. */
export const SITE = CAPN_SITE as 'lab' | 'loopback' | 'any';

/** Only there can this process reach the addresses of Services and pods. */
export const IN_LAB = SITE === 'lab';

// Some tests stop the manager and change the default StorageClass, which must never happen to someone's own cluster.
if (IN_LAB && !CAPN_LAB) throw new Error('this needs the lab: run it under `hack/lab exec --`');

/** Where the host's pods reach what a test listens on. */
export const TEST_ADDRESS = IN_LAB ? '10.99.0.1' : '127.0.0.1';

/** The manager or the syncer. */
export interface ProviderProcess {
  /** JSON lines. */
  logs(): Promise<string>;
  metrics(): Promise<string>;
  /** Resolves when exactly that many replicas are left, and all are ready. */
  scale(replicas: number): Promise<void>;
}

interface Site {
  /** The URL at which this process reaches one that names a Service. */
  route(url: string): Promise<string>;
  /** The folder with one for each of the host's volumes. */
  volumes: string;
  /** The file with every write of the provider to the host. */
  auditLog: string;
  /** Given where they are not Deployments. */
  manager?: ProviderProcess;
  syncer?: ProviderProcess;
}

/** `useProvider` replaces these with those of its host. */
export const site: Site = {
  route: (url) => Promise.resolve(url),
  volumes: join(CAPN_LAB_CACHE, 'labs', CAPN_LAB ?? '', 'volumes'),
  auditLog: CAPN_LAB_AUDIT_LOG,
};
