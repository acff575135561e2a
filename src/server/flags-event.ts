/** An event of `process`, since the loader is bundled apart from the files that it loads. */
export const BEFORE_NEW_FLAGS = 'toolgate:beforeNewFlags';
