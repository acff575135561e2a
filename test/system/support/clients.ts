import { execFile } from 'node:child_process';
import { connect } from '../../support/client.ts';
import { scratchHome } from '../../support/home.ts';

/** http_request of the built server, allowed to reach these servers and trusting their CAs. */
export async function toolgate(servers, { network = {}, env = {} } = {}) {
  const allow = servers.flatMap(({ host, port }) => [host, `localhost:${port}`]);
  const caFiles = servers.flatMap(({ ca }) => ca?.certFile ?? []);
  const home = scratchHome({
    network: { allow, caFiles, ...network },
    results: { replyKilobytes: 4096 },
  });
  const { call } = await connect(home, { env });
  return (url, input = {}) => call('http_request', { url, ...input });
}

/** What curl makes of a request, under the names that http_request uses. */
export function curl(url, ...args): Promise<any> {
  const report = '%{stderr}{"facts": %{json}, "headers": %{header_json}}';
  const all = ['-q', '--silent', '--globoff', '--compressed', '-w', report, ...args, url];
  return new Promise((resolve, reject) => {
    execFile('/usr/bin/curl', all, { env: {}, maxBuffer: 2 ** 26 }, (error, body, stderr) => {
      if (!stderr) return reject(error);
      // With no response, curl 7 writes the status as 000, which is not JSON.
      const { facts, headers } = JSON.parse(stderr.replaceAll(':000,', ':0,'));
      const fields = Object.entries<string[]>(headers).map(([name, all]) => [name, all.join(', ')]);
      resolve({
        status: facts.http_code,
        url: facts.url_effective,
        headers: Object.fromEntries(fields),
        body,
        redirects: facts.num_redirects,
        exit: facts.exitcode,
      });
    });
  });
}
