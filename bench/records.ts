/** Every body that the origin serves, and every line and row of the workspace, has this. */
export const MARKER = 'needle';

/** About that many bytes of JSON. */
export function records(bytes: number): string {
  const record = (id: number) => ({
    id: 1_000_000 + id,
    name: `project-${id}`,
    owner: { login: `user${id % 97}`, admin: id % 5 === 0 },
    topics: ['network', 'cache', `topic-${id % 13}`],
    score: id * 1.25,
    summary: 'A record of about the size and shape that web APIs give.',
  });
  const count = Math.round(bytes / JSON.stringify(record(100)).length);
  return JSON.stringify({
    marker: MARKER,
    items: Array.from({ length: count }, (_, id) => record(id)),
  });
}
