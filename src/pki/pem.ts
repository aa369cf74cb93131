/** Key or certificate text that cannot be used. The message is for a user and never quotes the text. */
export class CredentialError extends Error {}

/** The phrase for a CredentialError. Anything else is a bug, and is thrown on. */
export function problemFrom(error: unknown): string {
  if (error instanceof CredentialError) return error.message;
  throw error;
}

/** The PEM blocks with one of these labels, in order, with LF line ends. Other text is skipped, as Go does. */
export function pemBlocks(text: string, labels: readonly string[]): string[] {
  const blocks = text.matchAll(/-----BEGIN ([A-Z ]+)-----[^-]*-----END \1-----/g);
  return [...blocks]
    .filter(([, label = '']) => labels.includes(label))
    .map(([block]) => `${block.replaceAll('\r', '')}\n`);
}
