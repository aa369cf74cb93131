import { type BackupStorage, PASSPHRASE_KEY, S3_KEYS } from '../../api/backup-storage.js';
import { Fault } from '../../api/conditions.js';
import { secretText } from '../../kube/objects.js';
import { CLAIMS, type Secret, SECRETS } from '../../kube/resources.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';

/** Also checks that the storage's claim exists, since a pod that lacks any of these only waits. */
export async function readStorageSecrets(
  { host }: Pick<Context, 'host'>,
  namespace: string,
  { passphraseSecretName, s3, claimName }: BackupStorage,
): Promise<{ passphrase: Secret; s3?: Secret }> {
  const read = async (name: string, ...keys: string[]): Promise<Secret> => {
    const secret = await host.get(SECRETS, { namespace, name });
    const lacking = keys.filter((key) => !secretText(secret, key).trim());
    if (secret && lacking.length === 0) return secret;
    const message = `Secret ${name} ${secret ? 'lacks' : 'does not exist. It needs'} the key ${lacking.join(' and ')}`;
    throw new NotReadyError(Fault.InvalidSetting, message);
  };
  if (claimName && !(await host.get(CLAIMS, { namespace, name: claimName }))) {
    throw new NotReadyError(
      Fault.InvalidSetting,
      `PersistentVolumeClaim ${claimName} does not exist: create it, or correct the storage's claimName`,
    );
  }
  return {
    passphrase: await read(passphraseSecretName, PASSPHRASE_KEY),
    s3: s3 && (await read(s3.secretName, S3_KEYS.id, S3_KEYS.secret)),
  };
}
