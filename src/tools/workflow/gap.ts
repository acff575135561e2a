import { formatSlot, type Slot } from '../../config/slots.ts';
import { formatProblem } from '../../schema/json-schema.ts';
import type { PlacedSlot, ValueOf } from '../template/template.ts';

/** Says that a slot has no value, and what there is in its place. */
export function describeGap(gap: PlacedSlot, valueOf: ValueOf, index?: number): string {
  const where = index === undefined ? '' : ` for item ${index}`;
  const message = `has ${formatSlot(gap)}, which has no value${where}. ${nearby(gap, valueOf)}`;
  // The step is named by the caller.
  const step = gap.place.indexOf('steps');
  const place = step < 0 ? gap.place : gap.place.slice(step + 2);
  return formatProblem({ place, message }).trimEnd();
}

/** What there is at the longest part of the path that leads somewhere. */
function nearby(slot: Slot, valueOf: ValueOf): string {
  const path = slot.path.replace(/(\.\.?[\w*-]+|\.\.\[[^[\]]*\]|\[[^[\]]*\])$/, '');
  if (path === slot.path) return '';
  const parent = { ...slot, path };
  const value = valueOf(parent);
  if (value === undefined) return nearby(parent, valueOf);
  if (Array.isArray(value)) return `${formatSlot(parent)} is a list of ${value.length}.`;
  if (typeof value !== 'object' || value === null) return `${formatSlot(parent)} has no fields.`;
  return `${formatSlot(parent)} has: ${Object.keys(value).slice(0, 30).join(', ').slice(0, 500)}.`;
}
