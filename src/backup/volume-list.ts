import { buffer } from 'node:stream/consumers';
import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import { VolumeCopy } from '../api/backup-volumes.js';
import { type Bytes, decrypted, encrypted } from './archive.js';

// A backup of format 2 has a second age file, which lists its volumes. It is written last.

const VolumeList = Type.Object({
  /** That of the backup's file, so that the two cannot be mixed up. */
  sha256: Type.String(),
  volumes: Type.Array(VolumeCopy),
});
export type VolumeList = Type.Static<typeof VolumeList>;

export const VOLUME_LIST_SUFFIX = '.volumes';
export const volumeListFile = (file: string): string => file + VOLUME_LIST_SUFFIX;

export function packVolumeList(passphrase: string, list: VolumeList): Promise<Bytes> {
  return encrypted(passphrase, [Buffer.from(JSON.stringify(list))]);
}

export async function unpackVolumeList(passphrase: string, file: Bytes): Promise<VolumeList> {
  const list: unknown = JSON.parse((await buffer(decrypted(passphrase, file))).toString());
  const ajv = new Ajv({ strict: false, validateFormats: false });
  if (!ajv.validate<VolumeList>(VolumeList, list)) throw new Error(`it is no list of volumes: ${ajv.errorsText()}`);
  return list;
}
