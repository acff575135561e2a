import { openStage } from '../stage.ts';
import { runEditorTable } from './table.ts';

/* npm run bench:editor [-- TEXT]: the editor's rows alone, which need no peers. */

const stage = await openStage();
try {
  await runEditorTable(stage, process.argv[2] ?? '');
} finally {
  stage.close();
}
