import type { Plugin } from 'esbuild';

/** Adds to `inputs` the path of each file that has some of its content in a bundle. */
export function recordInputs(inputs: Set<string>): Plugin {
  return {
    name: 'record-inputs',
    setup(build) {
      build.initialOptions.metafile = true;
      build.onEnd(({ metafile }) => {
        for (const output of Object.values(metafile?.outputs ?? {})) {
          for (const [path, { bytesInOutput }] of Object.entries(output.inputs)) {
            if (bytesInOutput > 0) inputs.add(path.replace(/\?.*/, ''));
          }
        }
      });
    },
  };
}
