import { Client, type ClientOptions } from 'minio';

/** Needs only the rights to put, get and delete objects. */
class ObjectClient extends Client {
  // The library looks for an upload to resume, which takes the right to list the bucket's. Each of our files is new.
  override findUploadId(): Promise<undefined> {
    return Promise.resolve(undefined);
  }
}

/** Amazon S3 names the right region when it refuses a request that was signed for another. */
function regionNamedBy(error: unknown): string | undefined {
  const { region, amzBucketRegion } = error as { region?: string; amzBucketRegion?: string };
  return region || amzBucketRegion || undefined;
}

export type BucketRequest = <Value>(request: (client: Client) => Promise<Value>) => Promise<Value>;

/** With no region given, a key that may not ask for the bucket's location learns it from the first refusal. */
export function connectBucket(options: ClientOptions): BucketRequest {
  let client = new ObjectClient(options);
  return async (request) => {
    try {
      return await request(client);
    } catch (error) {
      const region = regionNamedBy(error);
      if (!region || client.region) throw error;
      client = new ObjectClient({ ...options, region });
      return request(client);
    }
  };
}
