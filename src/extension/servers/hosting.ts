/* The door to all that is loaded once there is a hosted server. */

export { edit, restart, showLog, switchServer, toggle } from './actions.ts';
export { remove } from './remove.ts';
export { review } from './review.ts';
export { signIn, signOut } from './sign-in.ts';
export { watchServers } from './watch.ts';
