import { isAbsolute } from 'node:path'

import { untilAborted } from './abort.js'
import { assertLossless } from './lossless.js'
import { Refusal, interrupted } from './refusal.js'

/** @import { Context } from '@deepseek-ai/cordis' */
/** @import { Agent } from '@deepseek-ai/dsh-agent' */
/** @import {} from '@deepseek-ai/dsh-goal' */
/** @import {} from '@deepseek-ai/dsh-sandbox-policy' */
/** @import {} from '@deepseek-ai/dsh-user-approval' */
/** @import { ToolRunContext } from '@deepseek-ai/dsh-tools' */
/** @import { Pool } from './pool.js' */

/**
 * Makes one tool call. If the supervisor answers with a question, the person is asked and the call
 * is made again, with every fact read afresh.
 * @param {Context} ctx
 * @param {Pool} pool
 * @param {string} name
 * @param {unknown} args
 * @param {ToolRunContext} exec
 */
export async function callTool(ctx, pool, name, args, exec) {
  const { agent, seat } = admit(pool, exec)
  assertLossless(args ?? {}, 'the arguments')

  return pool.use(seat, async (supervisor) => {
    /** @param {{ token: string, outcome: string }} [answer] */
    const send = (answer) => supervisor.request('tools/call', {
      name,
      arguments: args ?? {},
      _meta: { 'repoatlas/call': { goal: goalOf(ctx, agent), sandbox: sandboxOf(ctx, agent), canAsk: Boolean(ctx.get('approval')), answer } },
    }, exec.signal)

    let result = await send()
    const question = result._meta?.['repoatlas/question']
    if (question) {
      const outcome = await ask(ctx, agent, exec, question.text)
      admit(pool, exec)
      result = await send({ token: question.token, outcome })
    }
    const value = { ...result.structuredContent, rendering: result.content[0].text }
    assertLossless(value, 'the result')
    return value
  })
}

/**
 * Refuses a call that has no sound working folder or signal. The host's own folder never stands in.
 * @param {Pool} pool
 * @param {ToolRunContext} exec
 */
function admit(pool, { agent, signal }) {
  const inSession = 'call the tool from a Harness session that was started in the repository'
  if (!(signal instanceof AbortSignal)) throw new Refusal('signal-missing', 'the call has no abort signal', inSession)
  if (signal.aborted) throw interrupted()
  if (!agent?.session) throw new Refusal('session-missing', 'the call belongs to no agent or session', inSession)
  const cwd = agent.session.header?.cwd
  if (typeof cwd !== 'string' || cwd === '') throw new Refusal('workspace-missing', 'the session has no working folder', inSession)
  if (!isAbsolute(cwd) || cwd.includes('\0')) {
    throw new Refusal('workspace-invalid', `the session's working folder ${JSON.stringify(cwd)} is not an absolute path`, inSession)
  }
  return { agent, seat: pool.seatOf(agent, cwd) }
}

/**
 * A service that cannot answer counts as no Goal.
 * @param {Context} ctx
 * @param {Agent} agent
 */
function goalOf(ctx, agent) {
  try {
    const goal = ctx.get('goals')?.get(agent)
    return goal && { id: goal.id, phase: goal.phase, activation: goal.activation }
  } catch {
    return undefined
  }
}

/**
 * An explicit mode wins even over a stricter session, so the session's own is sent as well.
 * @param {Context} ctx
 * @param {Agent} agent
 */
function sandboxOf(ctx, { session }) {
  try {
    const policy = ctx.get('sandboxPolicy')
    return policy && {
      session: policy.resolve({ session }),
      readOnly: policy.resolve({ session, mode: 'read-only' }),
      workspaceWrite: policy.resolve({ session, mode: 'workspace-write' }),
    }
  } catch {
    return undefined
  }
}

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {ToolRunContext} exec
 * @param {string} reason
 * @returns {Promise<string>}
 */
async function ask(ctx, agent, { name, callId, signal }, reason) {
  try {
    const approval = ctx.get('approval')
    return approval ? await untilAborted(approval.request({ agent, toolName: name, callId, reason, signal }), signal) : 'unavailable'
  } catch {
    return 'unavailable'
  }
}
