import mysql, { type FieldPacket } from 'mysql2';
import type { Param } from '../params.ts';

const { Types, TypedParameter } = mysql;

export function bindable(param: Param) {
  if (Array.isArray(param)) return JSON.stringify(param);
  // The library sends any number as a double, which MySQL refuses for LIMIT.
  return Number.isInteger(param) ? TypedParameter.LONGLONG(param as number) : param;
}

export function exactly(value: unknown, field: FieldPacket | undefined): unknown {
  if (value === null) return null;
  if (field?.columnType === Types.LONGLONG) return BigInt(value as string);
  return field?.columnType === Types.FLOAT ? shortestFloat(value as number) : value;
}

/** A FLOAT of 1.1 arrives as the double 1.100000023841858. */
function shortestFloat(value: number): number {
  const readings = [6, 7, 8].map((digits) => Number(value.toPrecision(digits)));
  return readings.find((reading) => Math.fround(reading) === value) ?? Number(value.toPrecision(9));
}
