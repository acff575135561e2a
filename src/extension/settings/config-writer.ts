import { readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { stripComments } from 'jsonc-parser';
import { CONFIG_VERSION } from '../../config/schema.ts';
import { digestOf } from '../../policy/pins.ts';
import { recordIn } from '../../schema/json-value.ts';
import { writeConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import type { Values } from './user-values.ts';

export type ConfigWriter = (values: Values) => Promise<void>;

const NOTE =
  "Written by MCP Toolgate from the editor's user settings. Change those, not this file.";

/**
 * One window's way to config.json. Windows learn of a change of the settings at different times, so
 * one whose values are as it last wrote them has no news: what another window has written since
 * stays, and only the pause is brought up to date.
 */
export function configWriter(home: Home): ConfigWriter {
  let lastWritten: Values | undefined;

  return async (values) => {
    const found = await readFromWindow(home);
    const own = withoutPause(values);
    const isNews = !isDeepStrictEqual(own, lastWritten);
    const settings = found && !isNews ? withoutPause(found) : own;
    const next = 'paused' in values ? { ...settings, paused: values.paused } : settings;
    if (!isDeepStrictEqual(found, next)) await writeConfigFile(home, next, noteFor(next));
    lastWritten = own;
  };
}

/** The values in config.json, unless it is missing, damaged or edited by hand. */
async function readFromWindow(home: Home): Promise<Values | undefined> {
  try {
    const text = await readFile(home.config, 'utf8');
    const { version, ...values } = recordIn(JSON.parse(stripComments(text)));
    return version === CONFIG_VERSION && text.includes(noteFor(values)) ? values : undefined;
  } catch {
    return undefined;
  }
}

const noteFor = (values: Values) => `${NOTE} Checksum: ${digestOf(values).slice(0, 12)}`;

const withoutPause = ({ paused: _paused, ...settings }: Values): Values => settings;
