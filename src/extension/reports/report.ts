import { oneLine } from '../../contract/text.ts';
import { isRecord } from '../../schema/json-schema.ts';

/** A page of plain text. media/report.tmLanguage.json colours it. */
export interface Report {
  /** The name of its tab. */
  name: string;
  /** Tells apart reports of one name. A report with the same name and key takes its tab. */
  key?: string;
  heading: string;
  facts: Facts;
  sections: { title: string; content: Facts | string }[];
}

/** A fact with no value is left out. */
export type Facts = Record<string, string | undefined>;

/** As in `contributes.languages`. */
export const REPORT_LANGUAGE = 'toolgate-report';

const MAX_FACT_LENGTH = 4000;
const MAX_LABEL_WIDTH = 36;

export function renderReport({ heading, facts, sections }: Report): string {
  const blocks = sections.flatMap(({ title, content }) => {
    const text = typeof content === 'string' ? content : renderFacts(content);
    return text ? `## ${oneLine(title, MAX_FACT_LENGTH)}\n${text}` : [];
  });
  const head = [`# ${oneLine(heading, MAX_FACT_LENGTH)}`, renderFacts(facts)];
  return `${[...head, ...blocks].join('\n\n')}\n`;
}

/** Each fact is one line, so that quoted text cannot pose as another fact. */
function renderFacts(facts: Facts): string {
  const present = Object.entries(facts).flatMap(([label, value]) =>
    value
      ? { label: oneLine(label), value: oneLine(withBreaksMarked(value), MAX_FACT_LENGTH) }
      : [],
  );
  const width = Math.min(MAX_LABEL_WIDTH, Math.max(...present.map(({ label }) => label.length)));
  return present.map(({ label, value }) => `${label.padEnd(width)}  ${value}`).join('\n');
}

/** On one line with no mark, the line after a comment would seem to be part of it. */
export function withBreaksMarked(text: string): string {
  return text.trim().replaceAll(/\r\n?|\n/g, ' ↵ ');
}

export function factsOf(values: Record<string, unknown>): Facts {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, inWords(value)]));
}

function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join(', ');
  return isRecord(value) ? Object.values(value).map(inWords).join(' ') : String(value);
}

export function asJson(value: unknown): string {
  return JSON.stringify(value ?? {}, null, 2);
}
