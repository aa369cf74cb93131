// node-forge types only its index, which would load every cipher and a TLS stack for one codec.
declare module 'node-forge/lib/asn1.js' {
  import type forge from 'node-forge';

  const asn1: typeof forge.asn1 & {
    // The published types lack this form.
    fromDer(bytes: string, options: { decodeBitStrings: boolean }): forge.asn1.Asn1;
  };
  export default asn1;
}
