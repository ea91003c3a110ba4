import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { dirname, join } from 'node:path'
import { test } from 'node:test'

import { RECIPES, SUPERVISOR, allEnd, descendantsOf, eventually, folder, git, project, write } from '../test/fixtures.js'

const DSH = join(import.meta.dirname, 'node_modules/.bin/dsh')
const MAX_OUTPUT_CHARACTERS = 20_000

const home = folder()
const options = {
  cwd: home,
  encoding: 'utf8',
  timeout: 240_000,
  // The bundle finds the supervisor on PATH, as it does for a user.
  env: { HOME: home, DSH_HOME: join(home, 'dsh'), DSH_TELEMETRY_DISABLED: '1', PATH: `${dirname(SUPERVISOR)}:${process.env.PATH}` },
}

function addPackedBundle() {
  const packed = execFileSync('npm', ['pack', '--silent', '--ignore-scripts', join(import.meta.dirname, '..')], options).trim()
  execFileSync(DSH, ['plugin', '--profile', 'web', 'add', `file:${join(home, packed)}`], options)
  assert.match(execFileSync(DSH, ['--profile', 'web', '--dump-config'], options), /repoatlas-harness/)
}

async function bootHost(t) {
  write(home, {
    'overlay.yml': JSON.stringify([
      ...['llm-deepseek', 'llm-pi-ai', 'web-search-deepseek', 'session-title-llm'].map((id) => ({ id, disabled: true })),
      { id: 'agent-default-model', config: { provider: 'scripted', model: 'any' } },
      { id: 'repoatlas', config: { controlledActions: RECIPES } },
      { insert: [{ id: 'scripted-model', name: import.meta.resolve('./model.js') }] },
    ]),
  })
  const host = spawn(DSH, ['web', '--patch', join(home, 'overlay.yml'), '--host', '127.0.0.1', '--port', '0', '--no-open'], options)
  let output = ''
  for (const stream of [host.stdout, host.stderr]) stream.on('data', (text) => (output = (output + text).slice(-MAX_OUTPUT_CHARACTERS)))
  t.after(() => {
    host.kill('SIGKILL')
    t.diagnostic(output)
  })
  await eventually('the host printed its address', () => /dsh web: http:\/\/127\.0\.0\.1:\d+/.test(output))
  return { host, origin: /dsh web: (http:\/\/127\.0\.0\.1:\d+)/.exec(output)[1] }
}

test('the real host takes the packed bundle, and a change lands through three approvals', { timeout: 480_000 }, async (t) => {
  addPackedBundle()
  const { host, origin } = await bootHost(t)
  const post = async (path, body) => (await fetch(`${origin}/api/${path}`, {
    method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body),
  })).json()
  const request = async (method, payload) => {
    const { result } = await post(method, { type: 'client-request', rpcId: randomUUID(), method, payload })
    assert.ok(result.ok, JSON.stringify(result))
    return result.value
  }

  const approved = []
  const events = new WebSocket(`${origin.replace('http', 'ws')}/api/events.mux`)
  t.after(() => events.close())
  events.addEventListener('message', ({ data }) => {
    const { rpcId, payload } = JSON.parse(data)
    if (payload?.type !== 'approval/requested') return
    approved.push(payload.toolName)
    const value = { sessionId: payload.sessionId, approvalId: payload.approvalId, outcome: 'allowed-once' }
    void post('respond', { type: 'client-response', rpcId, result: { ok: true, value } })
  })
  await once(events, 'open')

  const cwd = project()
  const { sessionId } = await request('session.create', { cwd })
  await request('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text: 'Mend the greeting.' }] })
  await eventually('the change landed and its worktree was released',
    () => git(cwd, 'log', '-1', '--format=%s') === 'Mend the greeting' && !git(cwd, 'worktree', 'list').includes('\n'))
  assert.deepEqual(approved, Array(3).fill('repo_atlas_change_proposal'))

  const started = descendantsOf(host.pid)
  assert.ok(started.length >= 3, 'the supervisor and its plugins are running')
  host.kill('SIGTERM')
  await allEnd([host.pid, ...started])
})
