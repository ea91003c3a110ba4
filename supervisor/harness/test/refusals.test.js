import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import SandboxPolicy, { setSandboxMode } from '@deepseek-ai/dsh-sandbox-policy'

import { assertLossless } from '../src/lossless.js'
import { childrenOf, folder, git, project } from './fixtures.js'
import { boot, refused, succeeded } from './host.js'

const DIRECT = { start: 'direct' }

/** The real session forbids such a header, so the test has to put one in its place. */
function misplace(agent, cwd) {
  Object.defineProperty(agent.session, 'header', { value: { ...agent.session.header, cwd }, configurable: true })
}

test('a call without a sound folder or signal starts nothing', async (t) => {
  const host = await boot(t)
  refused(await (await host.session(undefined)).call('analyze', DIRECT), 'workspace-missing')

  const session = await host.session(project())
  refused(await session.call('analyze', DIRECT, { agent: undefined }), 'session-missing')
  assert.match((await session.execute('analyze', DIRECT, { signal: AbortSignal.abort() })).error.info.code, /^ABORTED/)
  const tool = host.ctx.tools.get('repo_atlas_analyze')
  refused(await tool.execute(DIRECT, { agent: session.agent, signal: AbortSignal.abort() }), 'interrupted')
  refused(await tool.execute(DIRECT, { agent: session.agent }), 'signal-missing')

  misplace(session.agent, 'relative/folder')
  refused(await session.call('analyze', DIRECT), 'workspace-invalid', /not an absolute path/)
  assert.deepEqual(childrenOf(process.pid), [])
})

test('a changed folder is refused', async (t) => {
  const session = await (await boot(t)).session(project())
  await session.analyze()
  misplace(session.agent, folder())
  refused(await session.call('analyze', DIRECT), 'workspace-changed')
})

test('workspaceRoot restricts, and never stands in', async (t) => {
  const host = await boot(t, { workspaceRoot: folder() })
  refused(await (await host.session(project())).call('analyze', DIRECT), 'supervisor-refused', /outside the configured workspaceRoot/)
  refused(await (await host.session(undefined)).call('analyze', DIRECT), 'workspace-missing')
})

for (const [name, config, code, cause] of [
  ['a missing supervisor', { supervisorPath: '/absent/repoatlas' }, 'supervisor-missing', /\/absent\/repoatlas/],
  ["a mistake in the supervisor's keys", { maxFileByte: 1 }, 'supervisor-refused', /nearest is maxFileBytes/],
  ["a mistake in the bundle's keys", { idleMs: 'long' }, 'config-invalid', /idleMs/],
]) {
  test(`${name} lets the host boot and is named`, async (t) => {
    refused(await (await (await boot(t, config)).session(project())).call('analyze', DIRECT), code, cause)
  })
}

class DriftedPolicy extends SandboxPolicy {
  resolve(request) {
    return { ...super.resolve(request), workspaceRoot: '/elsewhere' }
  }
}

for (const { name, code, asks, services, armed = true, meanwhile, outcome = 'allowed-once' } of [
  { name: 'no Goal', code: 'goal-not-armed', asks: 0, armed: false },
  { name: 'a Goal disarmed during the question', code: 'goal-not-armed', asks: 1, meanwhile: (ctx, agent) => ctx.goals.disarm(agent) },
  { name: 'a declined approval', code: 'approval-declined', asks: 1, outcome: 'rejected' },
  { name: 'an unavailable approval', code: 'approval-unavailable', asks: 1, outcome: 'nonsense' },
  { name: 'no approval service', code: 'approval-unavailable', asks: 0, services: { 'user-approval': false } },
  { name: 'a read-only session', code: 'sandbox-unavailable', asks: 0, services: { 'sandbox-policy': { mode: 'read-only' } } },
  { name: 'a drifted policy', code: 'sandbox-unavailable', asks: 0, services: { 'sandbox-policy': DriftedPolicy } },
  { name: 'no policy service', code: 'sandbox-unavailable', asks: 0, services: { 'sandbox-policy': false } },
  { name: 'a session made read-only during the question', code: 'sandbox-unavailable', asks: 1, meanwhile: (_, agent) => setSandboxMode(agent.session, 'read-only') },
]) {
  test(`${name} stops the gated step`, async (t) => {
    const host = await boot(t, {}, services)
    const cwd = project()
    const session = await host.session(cwd)
    if (armed) session.arm()
    host.answer = () => {
      meanwhile?.(host.ctx, session.agent)
      return outcome
    }

    const result = refused(await session.call('controlled_action', { recipeId: 'mark' }), code)
    assert.equal(result.status, code === 'sandbox-unavailable' ? code : 'denied')
    assert.equal(host.asked.length, asks)
    assert.equal(existsSync(join(cwd, 'marked')), false)
  })
}

test('a read-only session may run a read-only recipe, and write nothing', async (t) => {
  const host = await boot(t)
  const cwd = project()
  const session = await host.session(cwd)
  session.arm()
  const landing = await session.reach('confirm-landing')
  const commit = await session.reach('confirm-commit')
  const worktree = await session.reach('confirm')
  setSandboxMode(session.agent.session, 'read-only')

  succeeded(await session.call('controlled_action', { recipeId: 'look' }))
  for (const step of [worktree, commit, landing]) refused(await session.call('change_proposal', step), 'sandbox-unavailable', /read-only/)
  refused(await session.call('export', { directory: 'out' }), 'sandbox-unavailable', /read-only/)
  assert.equal(git(cwd, 'log', '--format=%s') + git(cwd, 'status', '--porcelain'), 'base')

  setSandboxMode(session.agent.session, 'workspace-write')
  succeeded(await session.call('change_proposal', landing))
})

test('a call aborted during its question does nothing, and the session goes on', async (t) => {
  const host = await boot(t)
  const cwd = project()
  const session = await host.session(cwd)
  session.arm()
  const caller = new AbortController()
  host.answer = () => {
    caller.abort()
    return 'allowed-once'
  }
  assert.equal((await session.execute('controlled_action', { recipeId: 'mark' }, { signal: caller.signal })).isError, true)
  assert.equal(existsSync(join(cwd, 'marked')), false)

  succeeded(await session.call('controlled_action', { recipeId: 'mark' }))
  assert.equal(existsSync(join(cwd, 'marked')), true)
})

test('a value that JSON would alter is refused', () => {
  assertLossless({ absent: undefined, list: [0, 1.5, null, 'text \u{1f600}'] }, 'it')
  for (const lossy of ['\ud83d', -0, NaN, 2 ** 64, 1n, new Date(), new Map(), Array(1), [undefined]]) {
    assert.throws(() => assertLossless({ lossy }, 'it'), /it\.lossy/)
  }
})
