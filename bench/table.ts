import { OURS } from './contenders.ts';
import type { Row } from './rows.ts';

export function printRow(cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeading(names: string[]): void {
  const heading = ['Measure', ...names, 'Ratio', 'Target'];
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

/** How many times better than the best peer we are, and whether that meets the target. */
export function judge(
  { target, higherIsBetter }: Pick<Row, 'target' | 'higherIsBetter'>,
  figures: Map<string, number>,
): [string, string] {
  const ours = figures.get(OURS) ?? Number.NaN;
  const verdict = (aim: string, met: boolean) => `${aim}: ${met ? 'met' : 'missed'}`;
  if (target && 'under' in target)
    return ['', verdict(`under ${format(target.under)}`, ours < target.under)];

  const ratios = [...figures]
    .filter(([name]) => name !== OURS)
    .map(([, theirs]) => (higherIsBetter ? ours / theirs : theirs / ours));
  if (ratios.length === 0) return ['', ''];
  const ratio = Math.min(...ratios);
  return [`${ratio.toFixed(2)}x`, target ? verdict(`${target.times}x`, ratio >= target.times) : ''];
}
