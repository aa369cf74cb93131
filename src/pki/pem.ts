/** The PEM blocks with one of these labels, in order, with LF line ends. Other text is skipped, as Go does. */
export function pemBlocks(text: string, labels: readonly string[]): string[] {
  const blocks = text.matchAll(/-----BEGIN ([A-Z ]+)-----[^-]*-----END \1-----/g);
  return [...blocks]
    .filter(([, label = '']) => labels.includes(label))
    .map(([block]) => `${block.replaceAll('\r', '')}\n`);
}
