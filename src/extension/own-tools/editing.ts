/* The door to a bundle of its own, which holds the YAML parser. */
export { approveFile, revokeFile } from './approve.ts';
export { completions } from './completions.ts';
export { importTools } from './import.ts';
export { newTool } from './new-tool.ts';
export { openDefinition } from './open.ts';
