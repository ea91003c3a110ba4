import { LlmAdapter } from '@deepseek-ai/dsh-llm'

import { registerScriptedModel } from '../test/scripted.js'

export const name = 'scripted-model'
export const inject = ['llm', 'agents', 'goals']

export function apply(ctx) {
  registerScriptedModel(ctx, LlmAdapter)
}
