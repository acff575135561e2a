// Preloaded, this moves a process's wall clock by the milliseconds in the file that CLOCK_SHIFT names.
const { readFileSync } = require('node:fs');

const realNow = Date.now;
const now = () => realNow() + Number(readFileSync(process.env.CLOCK_SHIFT, 'utf8'));

globalThis.Date = new Proxy(Object.assign(Date, { now }), {
  construct: (RealDate, given) => new RealDate(...(given.length > 0 ? given : [now()])),
});
