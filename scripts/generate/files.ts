import { readFileSync } from 'node:fs';
import { withGeneratedParts } from './manifest.ts';
import { settingsPage } from './settings-page.ts';
import { TOOL_FILE_SCHEMA } from './tool-schema.ts';
import { toolsPage } from './tools-page.ts';

/** What each generated file should hold, by path. */
export function generatedFiles(): Record<string, string> {
  return {
    'package.json': withGeneratedParts(readFileSync('package.json', 'utf8')),
    'media/tools.schema.json': `${JSON.stringify(TOOL_FILE_SCHEMA, null, 2)}\n`,
    'docs/settings.md': settingsPage(),
    'docs/tools.md': toolsPage(),
  };
}
