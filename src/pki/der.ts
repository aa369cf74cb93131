import type forge from 'node-forge';
import asn1 from 'node-forge/lib/asn1.js';

/** One ASN.1 value. This file keeps node-forge's binary strings from the rest, which sees Buffers. */
export type Value = forge.asn1.Asn1;

const { Class, Type } = asn1;

function primitive(type: forge.asn1.Type, bytes: Buffer): Value {
  return asn1.create(Class.UNIVERSAL, type, false, bytes.toString('latin1'));
}

export function sequence(...items: Value[]): Value {
  return asn1.create(Class.UNIVERSAL, Type.SEQUENCE, true, items);
}

export function setOf(item: Value): Value {
  return asn1.create(Class.UNIVERSAL, Type.SET, true, [item]);
}

export function explicit(tag: number, ...items: Value[]): Value {
  return asn1.create(Class.CONTEXT_SPECIFIC, tag, true, items);
}

export function implicit(tag: number, bytes: Buffer): Value {
  return asn1.create(Class.CONTEXT_SPECIFIC, tag, false, bytes.toString('latin1'));
}

export function nothing(): Value {
  return primitive(Type.NULL, Buffer.alloc(0));
}

export function boolean(value: boolean): Value {
  return primitive(Type.BOOLEAN, Buffer.of(value ? 0xff : 0));
}

export function integer(bigEndian: Buffer): Value {
  return primitive(Type.INTEGER, bigEndian);
}

export function octets(bytes: Buffer): Value {
  return primitive(Type.OCTETSTRING, bytes);
}

export function bits(bytes: Buffer, unusedBits = 0): Value {
  return primitive(Type.BITSTRING, Buffer.concat([Buffer.of(unusedBits), bytes]));
}

export function text(value: string): Value {
  return primitive(Type.UTF8, Buffer.from(value));
}

export function oid(dotted: string): Value {
  return asn1.create(Class.UNIVERSAL, Type.OID, false, asn1.oidToDer(dotted).getBytes());
}

/** RFC 5280 wants two-digit years up to 2049, and four digits after. */
export function time(date: Date): Value {
  const digits = `${date.toISOString().slice(0, 19).replaceAll(/\D/g, '')}Z`;
  return date.getUTCFullYear() < 2050
    ? primitive(Type.UTCTIME, Buffer.from(digits.slice(2)))
    : primitive(Type.GENERALIZEDTIME, Buffer.from(digits));
}

export function encode(value: Value): Buffer {
  return Buffer.from(asn1.toDer(value).getBytes(), 'latin1');
}

export function decode(bytes: Buffer): Value {
  // By default forge guesses whether a bit string holds more ASN.1, so the shape would depend on the data.
  return asn1.fromDer(bytes.toString('latin1'), { decodeBitStrings: false });
}

export function itemsOf(value: Value | undefined): Value[] {
  if (!Array.isArray(value?.value)) throw new Error('expected a constructed ASN.1 value');
  return value.value;
}

export function bytesOf(value: Value | undefined): Buffer {
  if (typeof value?.value !== 'string') throw new Error('expected a primitive ASN.1 value');
  return Buffer.from(value.value, 'latin1');
}

export function oidOf(value: Value | undefined): string {
  return asn1.derToOid(bytesOf(value).toString('latin1'));
}

export function isTrue(value: Value | undefined): boolean {
  return value?.type === Type.BOOLEAN && bytesOf(value)[0] !== 0;
}

export function hasTag(value: Value | undefined, tag: number): boolean {
  const type: number | undefined = value?.type;
  return value?.tagClass === Class.CONTEXT_SPECIFIC && type === tag;
}
