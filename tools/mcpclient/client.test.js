import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'

import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js'

import { PROPOSAL, RECIPES, SUPERVISOR, completed, folder, git, project } from '../../supervisor/harness/test/fixtures.js'

test('the official client lists and calls every tool', async (t) => {
  const cwd = project()
  const home = folder({ 'config.json': JSON.stringify({ controlledActions: RECIPES, symbols: { enabled: true }, research: { enabled: true } }) })
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} } })
  const approve = t.mock.fn(() => ({ action: 'accept', content: { approve: true } }))
  client.setRequestHandler(ElicitRequestSchema, approve)
  await client.connect(new StdioClientTransport({
    command: SUPERVISOR,
    args: ['serve', '-C', cwd, '--config', join(home, 'config.json'), '--goal', 'Try every tool'],
    env: { HOME: home, PATH: process.env.PATH },
  }))
  t.after(() => client.close())

  const uncalled = new Set((await client.listTools()).tools.map(({ name }) => name))
  const onprogress = t.mock.fn()
  const call = async (tool, args, ok = true) => {
    const name = `repo_atlas_${tool}`
    const { structuredContent, content, isError = false } = await client.callTool({ name, arguments: args }, undefined, { onprogress, timeout: 300_000 })
    assert.deepEqual([structuredContent.ok, isError], [ok, !ok], content[0].text)
    uncalled.delete(name)
    return structuredContent
  }

  const { sessionId } = (await call('analyze', { start: 'direct' })).report
  assert.equal((await call('search', { query: 'greet' })).result.hits[0].sourcePath, 'greet.js')
  assert.equal((await call('impact', { targets: ['greet.js'] })).result.affected[0].sourcePath, 'check.js')
  assert.equal((await call('lookup', { name: 'greet' })).result.definitions.length, 1)
  assert.match((await call('map', {})).result.text, /greet\.js/)
  assert.equal((await call('symbols', { operation: 'hover', sourcePath: 'greet.js', line: 1, character: 14 }, false)).status, 'unavailable')
  assert.equal((await call('controlled_action', { recipeId: 'look' })).status, 'success')
  assert.equal((await call('research', { action: 'prove', path: 'greet.js', function: 'greet', domains: [] })).proof.result, 'pass')
  assert.equal((await call('release_preflight', {})).status, 'blocked')

  for (let args = { ...PROPOSAL, sessionId }; args;) {
    const { next } = await call('change_proposal', args)
    args = next && completed(next)
  }
  assert.equal(git(cwd, 'log', '-1', '--format=%s'), 'Mend the greeting')
  await call('export', { directory: 'out' })
  assert.equal(readdirSync(join(cwd, 'out')).length, 3)

  assert.equal(approve.mock.callCount(), 5)
  assert.ok(onprogress.mock.callCount() > 0)
  assert.deepEqual([...uncalled], [])
})
