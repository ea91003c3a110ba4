import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'

import { allEnd, childrenOf, descendantsOf, eventually, folder, processes, project } from './fixtures.js'
import { boot, refused, succeeded } from './host.js'

test("disposing of an agent stops its supervisor alone, and the host's end stops the rest", async (t) => {
  const host = await boot(t)
  const [first, second] = [await host.session(project()), await host.session(project())]
  await first.analyze()
  const ofFirst = descendantsOf(process.pid)
  await second.analyze()
  const all = descendantsOf(process.pid)

  await first.dispose()
  await allEnd(ofFirst)
  succeeded(await second.call('map'))
  await host.ctx.fiber.dispose()
  await allEnd(all)
})

test('nothing outlives a host that is killed in the middle of a recipe', async (t) => {
  const script = `
    const { boot } = await import(${JSON.stringify(import.meta.resolve('./host.js'))})
    const host = await boot(undefined, { controlledActions: { enabled: true, recipes: [{ id: 'wait', command: 'sleep', args: ['300'] }] } })
    const session = await host.session(${JSON.stringify(project())})
    session.arm()
    await session.analyze()
    await session.call('controlled_action', { recipeId: 'wait' })`
  const host = spawn(process.execPath, ['--input-type=module', '-e', script], { stdio: 'inherit', env: { ...process.env, TMPDIR: folder() } })
  t.after(() => host.kill('SIGKILL'))
  await eventually('the recipe ran', () => descendantsOf(host.pid).some((pid) => processes().get(pid)?.name === 'sleep'))
  const all = descendantsOf(host.pid)
  host.kill('SIGKILL')
  await once(host, 'exit')
  await allEnd(all)
})

test('an idle supervisor is stopped, unless it holds an open proposal', async (t) => {
  const host = await boot(t, { idleMs: 1000 })
  const [busy, idle] = [await host.session(project()), await host.session(project())]
  const { proposalId } = await busy.reach('confirm')
  await idle.analyze()
  await eventually('one supervisor was stopped', () => childrenOf(process.pid).length === 1)

  succeeded(await busy.call('change_proposal', { action: 'reject', proposalId }))
  refused(await idle.call('map'), 'no-analysis')
  await eventually('both were stopped', () => childrenOf(process.pid).length === 0)
})

test('the cap evicts an idle supervisor, and never an open proposal', async (t) => {
  const host = await boot(t, { maxSupervisors: 1 })
  const [first, second] = [await host.session(project()), await host.session(project())]
  await first.analyze()
  await second.reach('confirm')
  assert.equal(childrenOf(process.pid).length, 1)
  refused(await first.call('analyze', { start: 'direct' }), 'too-many-sessions')
})

test('a supervisor that died is replaced', async (t) => {
  const session = await (await boot(t)).session(project())
  const before = await session.analyze()
  process.kill(childrenOf(process.pid)[0], 'SIGKILL')
  await eventually('a call got through', async () => (await session.call('map')).code === 'no-analysis')
  assert.notEqual((await session.analyze()).sessionId, before.sessionId)
})

test('a supervisor that ends while it is asked to make room has made room', async (t) => {
  const host = await boot(t, { maxSupervisors: 1 })
  const [first, second] = [await host.session(project()), await host.session(project())]
  await first.analyze()
  const [pid] = childrenOf(process.pid)
  process.kill(pid, 'SIGSTOP')
  const waiting = second.call('map')
  await sleep(100)
  process.kill(pid, 'SIGKILL')
  refused(await waiting, 'no-analysis')
})
