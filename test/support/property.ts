import fc from 'fast-check';

// Every run tries the same cases, so a failure can be reproduced.
fc.configureGlobal({ seed: 20270102, numRuns: 300 });

export { fc };
