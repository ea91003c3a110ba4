/**
 * The RepoAtlas bundle: it registers the supervisor's tools and carries calls, facts and answers
 * between Harness and one supervisor for each session. Every decision is the supervisor's.
 */

import { callTool } from './call.js'
import { Pool } from './pool.js'
import { Refusal, resultOf } from './refusal.js'
import { readSettings } from './settings.js'
import { listTools } from './supervisor.js'

/** @import { Context } from '@deepseek-ai/cordis' */
/** @import { JsonValue } from '@deepseek-ai/dsh-session' */
/** @import { ToolDefinition } from '@deepseek-ai/dsh-tools' */
/** @import { Tool } from './supervisor.js' */

export const name = 'repoatlas'
export const inject = ['tools']

/** Stands in for the tools when the supervisor cannot list them, so that the cause reaches the person. */
const PLACEHOLDER = {
  name: 'repo_atlas_analyze',
  description: 'RepoAtlas could not start. Call this to learn the cause and the remedy.',
  inputSchema: { type: 'object', properties: {} },
}

/**
 * @param {Context} ctx
 * @param {Record<string, unknown>} [config]
 */
export async function apply(ctx, config) {
  let settings, tools
  try {
    settings = readSettings(config ?? {})
    tools = await listTools(settings)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    ctx.logger(name).error(error.message)
    ctx.tools.register(definitionOf(PLACEHOLDER, () => Promise.reject(error)))
    return
  }

  const pool = new Pool(ctx, settings)
  // At shutdown only this runs; an agent's own clean-up does not.
  ctx.effect(() => () => pool.close())
  for (const tool of tools) {
    ctx.tools.register(definitionOf(tool, (args, exec) => callTool(ctx, pool, tool.name, args, exec)))
  }
}

/**
 * @param {Tool} tool
 * @param {ToolDefinition['execute']} execute
 * @returns {ToolDefinition}
 */
function definitionOf(tool, execute) {
  return {
    name: tool.name,
    description: tool.description,
    parameters: tool.inputSchema,
    output: {
      schema: { type: 'object' },
      render: (_args, value) => [{ type: 'text', text: String(/** @type {Record<string, JsonValue>} */ (value).rendering) }],
    },
    execute: (args, exec) => execute(args, exec).catch(resultOf),
  }
}
