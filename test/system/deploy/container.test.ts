import {
  chownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { version } from '../../../package.json';
import { createToken } from '../../../src/store/tokens.ts';
import { scratchHome } from '../../support/home.ts';
import { eventually, rpc } from '../../support/service.ts';
import { buildImage, instruction, PROJECT, under } from './dockerfile.ts';
import { openNamespace } from './namespace.ts';

const user = instruction('USER');
const PORT = Number(instruction('EXPOSE'));
const ENTRYPOINT = JSON.parse(instruction('ENTRYPOINT'));

let root;
const at = (text) => under(root)(text);

beforeAll(() => {
  root = buildImage();
  return () => rmSync(root, { recursive: true });
});

/** All else in the image belongs to root, so it is as good as read-only. */
function emptyVolume(path) {
  rmSync(at(path), { recursive: true, force: true });
  mkdirSync(at(path), { recursive: true });
  chownSync(at(path), parseInt(user), 0);
}

function asInImage(env = {}) {
  const [name, value] = at(instruction('ENV')).split('=');
  return { user, cwd: at(instruction('WORKDIR')), env: { [name]: value, ...env } };
}

test('the image makes a token, serves with it, passes its check, and stops on SIGTERM', async () => {
  emptyVolume('/tmp');
  const { run, start, ask } = await openNamespace();
  const toolgate = (args) => [...ENTRYPOINT.map(at), ...args];
  const check = () => run(JSON.parse(/CMD (.*)/.exec(instruction('HEALTHCHECK'))[1]), asInImage());
  await expect(check()).rejects.toThrow();

  const token = await run(toolgate(['token', 'create', 'laptop']), asInImage());
  const container = start(toolgate(JSON.parse(instruction('CMD'))), asInImage());
  await eventually(check);
  const call = async (...request) => ask(PORT, '/mcp', { token, json: rpc(...request) });
  expect((await call('get_current_time')).body).toContain('"result"');
  expect((await call('read_local_file', { path: 'package.json' })).body).toContain('DENIED');
  expect((await ask(PORT, '/mcp', { json: rpc('get_current_time') })).status).toBe(401);
  expect(container.log()).toContain(`listening on http://0.0.0.0:${PORT}`);
  expect(await container.stop('SIGTERM')).toEqual([0, null]);
  expect(container.log()).toContain('"stopping"');
});

test('the image has the notices, one SQLite binary that loads, and no bytecode', () => {
  const dist = at('/opt/toolgate/dist');
  const files = readdirSync(dist, { recursive: true, encoding: 'utf8' });
  expect(files).toContain('THIRD-PARTY-NOTICES.txt');
  expect(files).not.toContain('chunks/bytecode');
  const binaries = files.filter((path) => /sqlite.*\.node$/.test(path));
  expect(binaries).toHaveLength(1);
  expect(createRequire(import.meta.url)(join(dist, binaries[0]))).toHaveProperty('DatabaseSync');
});

describe('the Kubernetes manifest', () => {
  const documents = parseAllDocuments(
    readFileSync(join(PROJECT, 'deploy/kubernetes.yaml'), 'utf8'),
  );
  const objects = documents.map((document) => document.toJS());
  const find = (kind, name) =>
    objects.find((object) => object.kind === kind && object.metadata.name === name);
  const pod = find('Deployment', 'toolgate').spec.template.spec;
  const [server] = pod.containers;
  const [redis] = find('Deployment', 'toolgate-redis').spec.template.spec.containers;
  const settings = JSON.parse(find('ConfigMap', 'toolgate').data['config.json']);

  test('agrees with itself and with the image', () => {
    expect(documents.flatMap(({ errors, warnings }) => [...errors, ...warnings])).toEqual([]);
    for (const name of ['toolgate', 'toolgate-redis']) {
      const { selector, template } = find('Deployment', name).spec;
      const service = find('Service', name).spec;
      expect(selector.matchLabels).toEqual(template.metadata.labels);
      expect(service.selector).toEqual(template.metadata.labels);
      expect(template.spec.containers[0].ports).toEqual([
        { name: service.ports[0].targetPort, containerPort: service.ports[0].port },
      ]);
    }
    const { hostname, port } = new URL(settings.redis.url);
    expect(find('Service', hostname).spec.ports[0].port).toBe(Number(port));
    expect([pod.initContainers[0].image, server.image]).toEqual(
      Array(2).fill(`toolgate:${version}`),
    );
    expect(`${pod.securityContext.runAsUser}:${pod.securityContext.runAsGroup}`).toBe(user);
    expect(server.volumeMounts.map(({ name }) => name)).toEqual(
      pod.volumes.map(({ name }) => name),
    );
  });

  test('leaves the home more room than the 1 GB of results that it keeps', () => {
    const { sizeLimit } = pod.volumes.find(({ name }) => name === 'home').emptyDir;
    expect(Number(sizeLimit.replace(/Gi$/, ''))).toBeGreaterThan(1);
  });

  /** Writes a ConfigMap's or a Secret's volume as the kubelet does: behind links, in one step. */
  function project(volume, files) {
    const folder = at(server.volumeMounts.find(({ name }) => name === volume).mountPath);
    const revision = `..${performance.now()}`;
    mkdirSync(join(folder, revision), { recursive: true });
    for (const [name, text] of Object.entries<string>(files))
      writeFileSync(join(folder, revision, name), text);
    symlinkSync(revision, join(folder, '..new'));
    renameSync(join(folder, '..new'), join(folder, '..data'));
    for (const name of Object.keys(files).filter((file) => !readdirSync(folder).includes(file)))
      symlinkSync(`..data/${name}`, join(folder, name));
  }

  test('its pod outlives broken settings and a lost Redis, and follows its volumes', async () => {
    const { run, start, ask } = await openNamespace();
    const variables = server.env.map(({ name, value = 'made-up-password' }) => [name, value]);
    const env = Object.fromEntries(variables);
    const expand = (text) => text.replace(/\$\((\w+)\)/, (_all, name) => env[name]);
    const startRedis = () => start([...redis.command, ...redis.args.map(expand)], { user });
    const local = JSON.stringify(settings).replace('//toolgate-redis', '//127.0.0.1');
    const laptop = scratchHome();
    const token = createToken(laptop, 'laptop');

    for (const { name, emptyDir } of pod.volumes)
      if (emptyDir) emptyVolume(server.volumeMounts.find((mount) => mount.name === name).mountPath);
    project('settings', { 'config.json': '{"serv": {}}' });
    project('tokens', { 'laptop.json': readFileSync(join(laptop.tokens, 'laptop.json')) });
    await run(pod.initContainers[0].command.map(at), asInImage());
    const container = start([...ENTRYPOINT.map(at), ...server.args], asInImage(env));

    const port = server.ports[0].containerPort;
    const probes = [server.startupProbe, server.livenessProbe, server.readinessProbe];
    const readiness = (status) =>
      eventually(async () => {
        const answers = await Promise.all(probes.map(({ httpGet }) => ask(port, httpGet.path)));
        expect(answers.map((answer) => answer.status)).toEqual([200, 200, status]);
      });
    const call = () =>
      ask(port, '/mcp', { token, host: 'toolgate', json: rpc('get_current_time') });

    await readiness(503);
    project('settings', { 'config.json': local });
    await eventually(() => expect(container.log()).toContain('listening on'));
    await readiness(503);
    const store = startRedis();
    await readiness(200);
    expect((await call()).body).toContain('"result"');

    project('settings', { 'config.json': '{' });
    await readiness(503);
    project('settings', { 'config.json': local });
    await readiness(200);
    await store.stop('SIGKILL');
    await readiness(503);
    startRedis();
    await readiness(200);

    project('tokens', {});
    expect((await call()).status).toBe(401);
    expect(await container.stop('SIGTERM')).toEqual([0, null]);
    expect(container.log()).toContain('"message":"audit"');
    expect(container.log()).not.toContain(env.REDIS_PASSWORD);
  });
});
