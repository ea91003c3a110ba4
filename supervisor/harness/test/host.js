import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'

import { Context } from '@deepseek-ai/cordis'

import * as bundle from '../src/index.js'
import { PROPOSAL, RECIPES, SUPERVISOR, completed, folder } from './fixtures.js'

// The supervisor must find neither the user's configuration nor their state.
for (const name of ['XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_CACHE_HOME']) process.env[name] = folder()

const STOCK = {
  'llm': {},
  'session': {},
  'system-prompt': {},
  'tools': {},
  'agent': {},
  'user-approval': {},
  'goal': {},
  'agent-loop': { agents: [] },
  'sandbox-policy': { mode: 'workspace-write' },
  'fs-local': {},
  'lsp': {},
}

/**
 * Boots the real packages in this process. `services` replaces a stock one's configuration, leaves it
 * out (false), or puts a class in its place.
 */
export async function boot(t, config = {}, services = {}) {
  const ctx = new Context()
  t?.after(() => ctx.fiber.dispose())
  for (const [name, choice] of Object.entries({ ...STOCK, ...services })) {
    const module = await import(`@deepseek-ai/dsh-${name}`)
    if (typeof choice === 'function') await ctx.plugin(choice, STOCK[name])
    else if (choice) await ctx.plugin(module.default ?? module, choice)
  }
  await ctx.plugin(bundle, { supervisorPath: SUPERVISOR, controlledActions: RECIPES, ...config })

  const host = { ctx, asked: [], answer: () => 'allowed-once', session: (cwd) => converse(ctx, cwd) }
  ctx.on('approval/request', async (request) => {
    host.asked.push(request.reason)
    return host.answer(request)
  })
  return host
}

/** Opens a session with a turn under way, in which tools can be called directly. */
async function converse(ctx, cwd) {
  const { agent, dispose } = await ctx.agents.create({ sessionId: randomUUID(), meta: cwd === undefined ? {} : { cwd } })
  agent.session.append('turn/start', { turn: 1 })

  const execute = (tool, args, overrides) => ctx.tools.execute({
    callId: randomUUID(), name: `repo_atlas_${tool}`, arguments: args, agent, signal: new AbortController().signal, ...overrides,
  })
  const call = async (tool, args = {}, overrides = {}) => {
    const result = await execute(tool, args, overrides)
    assert.equal(result.isError, false, result.error?.message)
    return result.value
  }
  const analyze = async () => succeeded(await call('analyze', { start: 'direct' })).report

  /** Takes a new proposal as far as `action`, and returns the arguments of that call. */
  const reach = async (action) => {
    let args = { ...PROPOSAL, sessionId: (await analyze()).sessionId }
    while (args.action !== action) args = completed(succeeded(await call('change_proposal', args)).next)
    return args
  }
  return { agent, dispose, execute, call, analyze, reach, arm: () => ctx.goals.create(agent, { objective: 'Mend the greeting' }) }
}

export function succeeded(value) {
  assert.equal(value.ok, true, value.rendering)
  return value
}

export function refused(value, code, cause = /./) {
  assert.deepEqual([value.ok, value.code], [false, code], value.rendering)
  assert.match(value.reason, cause)
  assert.ok(value.remedy && value.rendering.includes(value.remedy))
  return value
}
