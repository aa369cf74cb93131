/** Key or certificate text that cannot be used. The message is for a user and never quotes the text. */
export class CredentialError extends Error {}

/** The phrase for a CredentialError. Anything else is a bug, and is thrown on. */
export function problemFrom(error: unknown): string {
  if (error instanceof CredentialError) return error.message;
  throw error;
}
