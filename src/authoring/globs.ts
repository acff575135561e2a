/** In a home, the folder for tool files that serve every workspace. */
export const PERSONAL_FOLDER = 'tools';

/** The paths that an editor can take for tool files without reading the settings. */
export function toolFileGlobs(...extensions: string[]): string[] {
  return ['**/.toolgate/*', `**/.toolgate/*/${PERSONAL_FOLDER}/*`, '**/*.toolgate'].flatMap(
    (stem) => extensions.map((extension) => `${stem}.${extension}`),
  );
}
