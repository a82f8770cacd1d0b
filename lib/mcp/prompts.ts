import {
  type GetPromptRequestParams,
  type GetPromptResult,
  INVALID_PARAMS,
  type ListPromptsResult,
  ProtocolError,
} from '@modelcontextprotocol/server';
import { isFailure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { PROMPTS, promptText } from '../tools/prompts/catalogue.ts';
import { visibleTools } from './boundary.ts';

function visiblePrompts(runtime: Runtime) {
  const tools = visibleTools(runtime).map(({ name }) => name);
  return PROMPTS.filter(({ writesWith }) => writesWith.every((name) => tools.includes(name)));
}

export function listPrompts(runtime: Runtime): ListPromptsResult {
  const prompts = visiblePrompts(runtime).map((prompt) => ({
    name: prompt.name,
    title: prompt.title,
    description: prompt.description,
    arguments: prompt.arguments,
  }));
  return { prompts };
}

export function getPrompt(runtime: Runtime, params: GetPromptRequestParams): GetPromptResult {
  const prompts = visiblePrompts(runtime);
  const prompt = prompts.find(({ name }) => name === params.name);
  if (!prompt) {
    const names = prompts.map(({ name }) => name).join(', ');
    throw new ProtocolError(INVALID_PARAMS, `There is no such prompt. The prompts are: ${names}.`);
  }
  try {
    const text = promptText(prompt, params.arguments ?? {});
    return { description: prompt.description, messages: [{ role: 'user', content: { type: 'text', text } }] };
  } catch (error) {
    throw isFailure(error) ? new ProtocolError(INVALID_PARAMS, error.message) : error;
  }
}
