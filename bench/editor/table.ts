import { setTimeout as sleep } from 'node:timers/promises';
import { startEditor } from '../../test/editor/harness/editor.ts';
import { median } from '../measure.ts';
import { OURS } from '../ours.ts';
import type { Stage } from '../stage.ts';
import { format, judge, printHeading, printRow } from '../table.ts';
import { crowdedScene } from './crowded-scene.ts';
import { longLogScene } from './long-log-scene.ts';
import type { Scene, SceneRow } from './scene.ts';
import { toolScene } from './tool-scene.ts';

/** The editor goes on with its own start for a while after ours. */
const SETTLE_MS = 3000;

const titleOf = ({ title }: SceneRow) => `editor, ${title}, ms`;

/** Needs the packaged VSIX, Chromium, and code-server at CODE_SERVER_PREFIX. */
export async function runEditorTable(stage: Stage, filter: string): Promise<void> {
  const scenes = [longLogScene(stage), crowdedScene(), toolScene(stage)]
    .map((scene) => ({ ...scene, rows: scene.rows.filter((row) => titleOf(row).includes(filter)) }))
    .filter(({ rows }) => rows.length > 0);
  for (const scene of scenes) await play(scene);
}

async function play(scene: Scene): Promise<void> {
  const { rounds } = scene;
  const samples = scene.rows.map((row) => ({ row, figures: [] as number[] }));
  const editor = await startEditor('CODE_SERVER_PREFIX', scene.settings);
  try {
    await scene.prepare?.(editor);
    printHeading([OURS, 'Target']);
    for (let round = 1; round <= rounds; round++) {
      const window = await editor.openWindow();
      await window.page.locator('.statusbar-item[aria-label*="Server running"]').waitFor();
      await sleep(SETTLE_MS);
      for (const { row, figures } of samples) {
        figures.push(await row.measure(window, editor));
        if (round === rounds) print(row, median(figures));
      }
      // Leaving the page ends its extension host. Closing the tab would leave that waiting.
      await window.page.goto('about:blank');
    }
  } finally {
    await editor.close();
  }
}

function print(row: SceneRow, figure: number): void {
  const targets = row.under === undefined ? [] : [{ under: row.under }];
  const [, verdict = ''] = judge(
    { title: row.title, rounds: 1, targets },
    new Map([[OURS, figure]]),
  );
  printRow([titleOf(row), format(figure), verdict]);
}
