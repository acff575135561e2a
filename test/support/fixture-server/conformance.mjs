// The names and answers that the official conformance suite expects of a server.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENT_CAPABILITIES_META_KEY, ProtocolError } from '@modelcontextprotocol/server';
import { asking, form, ROOTS, report, sample, say, text, user } from './server.mjs';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const WAV = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQAAAAA=';
const STATE = randomUUID();

const string = { type: 'string' };
const image = { type: 'image', data: PNG, mimeType: 'image/png' };
const embedded = (uri) => ({
  type: 'resource',
  resource: { uri, mimeType: 'text/plain', text: 'Embedded resource content for testing.' },
});
const WHO = form('What is your name?', { name: string });
const CONFIRM = form('Please confirm', { ok: { type: 'boolean' } });
const choices = ['a', 'b', 'c'];
const titled = choices.map((choice) => ({ const: choice, title: choice.toUpperCase() }));

const asks = (questions, state) => (_input, request) => asking(request, questions, say, state);

async function logThrice(_input, request) {
  for (const stage of ['execution started', 'processing data', 'execution completed']) {
    await request.log('info', `Tool ${stage}`);
    await sleep(50);
  }
  return say('Logged.');
}

function confirmWithState(_input, request) {
  const state = request.requestState();
  if (state !== undefined && state !== STATE) throw new ProtocolError(-32602, 'Bad state');
  return asking(request, { confirm: CONFIRM }, () => say(state ? 'state-ok' : 'no state'), STATE);
}

const tools = {
  test_simple_text: () => say('This is a simple text response for testing.'),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: 'audio', data: WAV, mimeType: 'audio/wav' }] }),
  test_embedded_resource: () => ({ content: [embedded('test://embedded-resource')] }),
  test_multiple_content_types: () => ({
    content: [text('Mixed:'), image, embedded('test://mixed')],
  }),
  test_error_handling: () => ({ ...say('This tool fails on purpose.'), isError: true }),
  test_tool_with_logging: logThrice,
  test_logging_tool: logThrice,
  async test_tool_with_progress(_input, request) {
    for (const progress of [0, 50, 100]) {
      await report(request, progress, 100);
      await sleep(50);
    }
    return say('Done.');
  },

  test_sampling: ({ prompt }, request) => asking(request, { said: sample(prompt) }, say),
  test_elicitation: ({ message }, request) =>
    asking(request, { user: form(message, { username: string, email: string }) }, say),
  test_elicitation_sep1034_defaults: asks({
    all: form('Defaults', {
      name: { ...string, default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { ...string, enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
  }),
  test_elicitation_sep1330_enums: asks({
    all: form('Choices', {
      untitledSingle: { ...string, enum: choices },
      titledSingle: { ...string, oneOf: titled },
      legacyEnum: { ...string, enum: choices, enumNames: titled.map(({ title }) => title) },
      untitledMulti: { type: 'array', items: { ...string, enum: choices } },
      titledMulti: { type: 'array', items: { anyOf: titled } },
    }),
  }),

  test_missing_capability: asks({ said: sample('Anything') }),
  test_streaming_elicitation: asks({ user_name: WHO }),
  test_input_required_result_elicitation: asks({ user_name: WHO }),
  test_input_required_result_sampling: asks({ capital_question: sample('The capital of France?') }),
  test_input_required_result_list_roots: asks({ client_roots: ROOTS }),
  test_input_required_result_multiple_inputs: asks(
    { user_name: WHO, greeting: sample('Generate a greeting'), client_roots: ROOTS },
    STATE,
  ),
  test_input_required_result_request_state: confirmWithState,
  test_input_required_result_tampered_state: confirmWithState,
  test_input_required_result_multi_round(_input, request) {
    const second = () => asking(request, { step2: form('Colour?', { color: string }) }, say, '2');
    return request.requestState() === '2' ? second() : asking(request, { step1: WHO }, second, '1');
  },
  test_input_required_result_capabilities(_input, request) {
    const { elicitation, sampling } = request.envelope[CLIENT_CAPABILITIES_META_KEY];
    const questions = { ...(elicitation && { who: WHO }), ...(sampling && { said: sample('Hi') }) };
    return asking(request, questions, say);
  },

  async test_trigger_tool_change(_input, _request, { server }) {
    if (tools.test_optional) delete tools.test_optional;
    else tools.test_optional = optional;
    await server.sendToolListChanged();
    return say('Changed.');
  },
  async test_trigger_prompt_change(_input, _request, { server }) {
    prompts[`test_${Object.keys(prompts).length}`] = prompts.test_simple_prompt;
    await server.sendPromptListChanged();
    return say('Changed.');
  },
  // Comes and goes. A tool that was never listed before would be held back, and change no list.
  test_optional: optional,
};

function optional() {
  return say('Here for now.');
}

const prompts = {
  test_simple_prompt: () => ({ messages: [user(text('This is a simple prompt for testing.'))] }),
  test_prompt_with_arguments: {
    arguments: ['arg1', 'arg2'].map((name) => ({ name, required: true })),
    run: ({ arg1, arg2 }) => ({
      messages: [user(text(`Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`))],
    }),
  },
  test_prompt_with_embedded_resource: ({ resourceUri }) => ({
    messages: [user(embedded(resourceUri)), user(text('Please process the resource above.'))],
  }),
  test_prompt_with_image: () => ({ messages: [user(image), user(text('Analyze the image.'))] }),
  test_input_required_result_prompt: (_input, request) =>
    asking(request, { user_context: form('Context?', { context: string }) }, (answers) => ({
      messages: [user(text(JSON.stringify(answers)))],
    })),
};

const resources = {
  'test://static-text': () => ({
    mimeType: 'text/plain',
    text: 'This is the content of the static text resource.',
  }),
  'test://static-binary': () => ({ mimeType: 'image/png', blob: PNG }),
  'test://watched-resource': () => ({ text: 'Watched.' }),
};

const templates = {
  'test://template/{id}/data': (uri) => ({
    mimeType: 'application/json',
    text: JSON.stringify({ id: uri.split('/').at(-2), templateTest: true }),
  }),
};

export const offer = { tools, prompts, resources, templates };
