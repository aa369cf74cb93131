import type * as k8s from '@kubernetes/client-node';
import type { Stored } from '../../../src/kube/objects.js';
import { resource } from '../../../src/kube/resources.js';

const kind = <Model extends object>(apiVersion: string, name: string, plural = `${name.toLowerCase()}s`) =>
  resource<Stored<Model>>(apiVersion, name, plural);

const ADMISSION = 'admissionregistration.k8s.io/v1';
const AUTHENTICATION = 'authentication.k8s.io/v1';

export const API_SERVICES = kind<k8s.V1APIService>('apiregistration.k8s.io/v1', 'APIService');
export const BUDGETS = kind<k8s.V1PodDisruptionBudget>('policy/v1', 'PodDisruptionBudget');
export const DAEMON_SETS = kind<k8s.V1DaemonSet>('apps/v1', 'DaemonSet');
export const DEFINITIONS = kind<k8s.V1CustomResourceDefinition>('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
export const JOBS = kind<k8s.V1Job>('batch/v1', 'Job');
export const MUTATING_WEBHOOKS = kind<k8s.V1MutatingWebhookConfiguration>(ADMISSION, 'MutatingWebhookConfiguration');
export const SELF_REVIEWS = kind<k8s.V1SelfSubjectReview>(AUTHENTICATION, 'SelfSubjectReview');
export const TOKEN_REVIEWS = kind<k8s.V1TokenReview>(AUTHENTICATION, 'TokenReview');
export const VALIDATING_WEBHOOKS = kind<k8s.V1ValidatingWebhookConfiguration>(
  ADMISSION,
  'ValidatingWebhookConfiguration',
);
