import { readFileSync } from 'node:fs';
import { withGeneratedParts } from './manifest.ts';
import { settingsPage } from './settings-page.ts';

/** What each generated file should hold, by path. */
export function generatedFiles(): Record<string, string> {
  return {
    'package.json': withGeneratedParts(readFileSync('package.json', 'utf8')),
    'docs/settings.md': settingsPage(),
  };
}
