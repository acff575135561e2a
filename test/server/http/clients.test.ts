import { describe, expect, test } from 'vitest';
import { createToken } from '../../../src/store/tokens.ts';
import { auditOf, configure, scratchHome } from '../../support/home.ts';
import { eventually, startService, WAYS } from '../../support/service.ts';

describe.each(WAYS)('the SDK client of the $era era over $over', (way) => {
  test('lists and calls tools, under the name of its token', async () => {
    const home = scratchHome();
    const { client, call } = await (await startService(home)).connect(way);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('http_request');
    expect(await call('get_current_time', { timezone: 'UTC' })).toMatchObject({ timezone: 'UTC' });
    await expect(call('nothing')).rejects.toMatchObject({ code: -32602 });
    expect((await auditOf(home))[0]).toMatchObject({ caller: 'alice', client: 'alice: test' });
  });
});
