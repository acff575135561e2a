import { OURS } from './ours.ts';

/** How many times better to be than the peer `of`, else the best one; or a figure to stay under. */
type Target = { times: number; of?: string } | { under: number };

export interface Row {
  title: string;
  rounds: number;
  higherIsBetter?: boolean;
  targets?: Target[];
}

export function printRow(cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeading(names: string[]): void {
  const heading = ['Measure', ...names];
  console.log();
  printRow(heading);
  printRow(heading.map(() => '---'));
}

export function format(figure: number | undefined): string {
  return (
    figure?.toLocaleString(
      'en-US',
      figure < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
    ) ?? ''
  );
}

export const JUDGEMENT = ['Ratio', 'Target'];

/** How many times better than the best peer we are, and which targets are met. */
export function judge({ targets = [], higherIsBetter }: Row, figures: Map<string, number>) {
  const ours = figures.get(OURS) ?? Number.NaN;
  const peers = [...figures].filter(([name]) => name !== OURS);
  const ratioTo = (peer?: string) =>
    Math.min(
      ...peers
        .filter(([name]) => name === (peer ?? name))
        .map(([, theirs]) => (higherIsBetter ? ours / theirs : theirs / ours)),
    );
  const verdicts = targets.map((target) => {
    const [aim, isMet] =
      'under' in target
        ? [`under ${format(target.under)}`, ours < target.under]
        : [`${target.times}x ${target.of ?? ''}`.trim(), ratioTo(target.of) >= target.times];
    return `${aim}: ${isMet ? 'met' : 'missed'}`;
  });
  return [peers.length > 0 ? `${ratioTo().toFixed(2)}x` : '', verdicts.join('; ')];
}
