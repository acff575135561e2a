import { formatSlot, parseSlots, type Slot } from '../../config/slots.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { formatProblem, isRecord, type Place, type Problem } from '../../schema/json-schema.ts';
import { invalid } from '../tool.ts';
import { OTHER_SLOT, PLAIN, type Syntax } from './encoders.ts';

/** Undefined for a slot that has no value. */
export type ValueOf = (slot: Slot) => unknown;

export interface PlacedSlot extends Slot {
  place: Place;
}

/** A JSON value with slots in its strings. */
export interface Template<T = unknown> {
  slots: PlacedSlot[];
  fill(this: void, valueOf: ValueOf): T;
}

/** Takes what is wrong with a template. */
export type Report = (problem: Problem) => void;

/**
 * A string that is one slot and nothing else gives the value itself, with its type. A member with
 * no value is left out; an item with none is null, so that the others keep their positions.
 */
export function compileTemplate(
  written: unknown,
  place: Place,
  report: Report,
  syntax: Syntax = PLAIN,
): Template {
  if (typeof written === 'string') return compileText(written, place, report, syntax);
  if (Array.isArray(written)) {
    const items = written.map((item, index) => compileTemplate(item, [...place, index], report));
    return {
      slots: items.flatMap(({ slots }) => slots),
      fill: (valueOf) => items.map((item) => item.fill(valueOf) ?? null),
    };
  }
  if (!isRecord(written)) return { slots: [], fill: () => written };
  return objectOf(written, (member, key) => compileTemplate(member, [...place, key], report));
}

export function objectOf(
  written: Record<string, unknown>,
  compile: (member: unknown, key: string) => Template,
): Template<Record<string, unknown>> {
  const members = Object.entries(written).map(
    ([key, value]) => [key, compile(value, key)] as const,
  );
  return {
    slots: members.flatMap(([, { slots }]) => slots),
    fill: (valueOf) =>
      Object.fromEntries(
        members
          .map(([key, member]) => [key, member.fill(valueOf)] as const)
          .filter(([, value]) => value !== undefined),
      ),
  };
}

/** Encoders look at all the text around each slot. */
const MAX_SLOTS_IN_TEXT = 500;

function compileText(text: string, place: Place, report: Report, syntax: Syntax): Template {
  const parts = parseSlots(text);
  const slots = parts.flatMap((part) => (typeof part === 'string' ? [] : { ...part, place }));
  const [only] = slots;
  if (!only) return { slots, fill: () => parts[0] ?? '' };
  if (parts.length === 1) return { slots, fill: (valueOf) => valueOf(only) };
  if (slots.length > MAX_SLOTS_IN_TEXT) {
    report({ place, message: `has more than ${MAX_SLOTS_IN_TEXT} slots.` });
    return { slots: [], fill: () => '' };
  }

  const around = parts.map((part) => (typeof part === 'string' ? part : OTHER_SLOT));
  const writers = parts.map((part, index): ((valueOf: ValueOf) => string) => {
    if (typeof part === 'string') return () => part;
    const problem = (error: unknown): Problem => ({
      place,
      message: `has ${formatSlot(part)}, which ${messageOf(error)}.`,
    });
    try {
      const encode = syntax.at(around.slice(0, index).join(''), around.slice(index + 1).join(''));
      return (valueOf) => {
        const value = valueOf(part);
        try {
          return encode(value);
        } catch (error) {
          throw error instanceof Failure ? error : invalid(formatProblem(problem(error)));
        }
      };
    } catch (error) {
      report(problem(error));
      return () => '';
    }
  });
  return {
    slots,
    fill(valueOf) {
      const filled = writers.map((write) => write(valueOf)).join('');
      return syntax.finish?.(filled) ?? filled;
    },
  };
}
