import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { LlmAdapter, createUserMessage } from '@deepseek-ai/dsh-llm'

import { git, project } from './fixtures.js'
import { boot, refused, succeeded } from './host.js'
import { registerScriptedModel } from './scripted.js'

test('one conversation analyses, patches, verifies, commits and lands', async (t) => {
  const { ctx, asked } = await boot(t)
  const cwd = project()
  registerScriptedModel(ctx, LlmAdapter)
  const { agent } = await ctx.agents.create({ sessionId: 'mend', meta: { cwd }, agentOptions: { provider: 'scripted', model: 'any' } })
  agent.followup(createUserMessage({ content: [{ type: 'text', text: 'Mend the greeting.' }], source: { kind: 'user' } }))
  await agent.whenIdle()

  const logged = (type) => agent.session.events.filter((event) => event.type === type)
  assert.match(readFileSync(join(cwd, 'greet.js'), 'utf8'), /'hello'/, JSON.stringify(logged('tool/result').at(-1)))
  assert.equal(git(cwd, 'log', '--format=%s'), 'Mend the greeting\nbase')
  assert.equal(git(cwd, 'status', '--porcelain'), '')
  assert.equal(git(cwd, 'worktree', 'list').split('\n').length, 1)

  assert.equal(logged('approval/asked').length, 3)
  assert.deepEqual(logged('approval/decided').map(({ data }) => data.outcome), Array(3).fill('allowed-once'))
  assert.match(asked[0], /check\.js/)
  assert.match(asked[2], /main/)
})

test('two sessions in one folder see nothing of each other', async (t) => {
  const host = await boot(t)
  const cwd = project()
  const [first, second] = [await host.session(cwd), await host.session(cwd)]
  const { proposalId } = await first.reach('confirm')
  const { result } = succeeded(await first.call('search', { query: 'greet' }))

  refused(await second.call('lookup', { evidenceId: result.hits[0].evidenceId }), 'no-analysis')
  assert.notEqual((await second.analyze()).sessionId, result.sessionId)
  assert.equal((await second.call('change_proposal', { action: 'list' })).total, 0)
  const inspected = await second.call('change_proposal', { action: 'inspect', proposalId })
  assert.deepEqual([inspected.ok, inspected.proposal], [false, undefined])
})

test('the registry holds the tools that the configuration enables', async (t) => {
  const names = async (config) => (await boot(t, config)).ctx.tools.schemas().map(({ name }) => name.replace('repo_atlas_', '')).sort()
  const always = ['analyze', 'change_proposal', 'export', 'impact', 'lookup', 'map', 'release_preflight', 'search']
  assert.deepEqual(await names({ controlledActions: { enabled: false } }), always)
  assert.deepEqual(await names({ symbols: { enabled: true }, research: { enabled: true } }),
    [...always, 'controlled_action', 'research', 'symbols'].sort())
})

test('the tested packages are those of the compatibility manifest', () => {
  const read = (path) => JSON.parse(readFileSync(join(import.meta.dirname, '..', path), 'utf8'))
  const { node, packages, commandLineHost } = read('compatibility.json')
  assert.equal(process.versions.node, node)
  assert.deepEqual(read('smoke/package.json').dependencies, commandLineHost)
  const declared = Object.keys(read('package.json').devDependencies).filter((name) => name.startsWith('@deepseek-ai/'))
  assert.deepEqual(Object.fromEntries(declared.map((name) => [name, read(`node_modules/${name}/package.json`).version])), packages)
})
