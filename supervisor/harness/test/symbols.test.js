import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { test } from 'node:test'

import { folder, write } from './fixtures.js'
import { boot, refused, succeeded } from './host.js'

const SECRET = 'ghp' + '_' + randomBytes(18).toString('hex')
const AT = { operation: 'findReferences', sourcePath: 'a.ts', line: 1, character: 14 }
const range = (line, character = 0) => ({ start: { line, character }, end: { line, character: character + 1 } })

async function withService(t, query, symbols = {}) {
  const host = await boot(t, { symbols: { enabled: true, ...symbols } })
  const cwd = folder({ 'a.ts': `export const a = 1\nuse('${SECRET}', a)\n`, 'b c.ts': "import { a } from './a'\n", '.env': 'x\n' })
  if (query) host.ctx.lsp.registerProvider({ id: 'test', extensionToLanguage: { '.ts': 'typescript' }, query })
  const session = await host.session(cwd)
  await session.analyze()
  return { cwd, ask: (changes) => session.call('symbols', { ...AT, ...changes }) }
}

test('only observed places inside the workspace are passed on', async (t) => {
  let asked
  const { ask } = await withService(t, async (request) => {
    asked = request
    const at = (uri, place = range(0)) => ({ uri, range: place })
    return {
      kind: 'locations',
      resolvedWorkspaceUri: 'file:///served',
      locations: [
        at('file:///served/b%20c.ts', range(0, 9)),
        at('file:///elsewhere/a.ts'), at('file:///served-too/a.ts'), at('file:///served/../served/a.ts'), at('file://other/served/a.ts'),
        at('file:///served/.env'), at('file:///served/unseen.ts'), at('file:///served/a.ts', range(99)), at('file:///served/a.ts', range(-1)),
        { uri: 7 },
      ],
    }
  })
  const result = succeeded(await ask())
  assert.deepEqual([asked.filePath, asked.position], ['a.ts', { line: 0, character: 13 }])
  assert.deepEqual(result.locations, [{ sourcePath: 'b c.ts', range: range(1, 10) }])
  assert.deepEqual([result.status, result.filteredCount], ['available', 9])
})

test('a hover is redacted before it is cut', async (t) => {
  const { ask } = await withService(t, async () => ({ kind: 'hover', hover: { contents: `'${SECRET}' `.repeat(2000) } }))
  const result = succeeded(await ask({ operation: 'hover' }))
  assert.ok(result.truncated && result.contents.startsWith("'[REDACTED_SECRET]'"))
  assert.doesNotMatch(JSON.stringify(result), /ghp_/)
})

test('a query that the snapshot cannot vouch for is not sent', async (t) => {
  const query = t.mock.fn()
  const { cwd, ask } = await withService(t, query)
  refused(await ask({ line: 2, character: 26 }), 'cursor-after-redaction')
  refused(await ask({ line: 9 }), 'cursor-outside-source')
  refused(await ask({ sourcePath: '.env' }), 'source-not-observed')
  assert.equal((await ask({ sourcePath: '../a.ts' })).status, 'unavailable')
  write(cwd, { 'a.ts': 'export const b = 2\n' })
  refused(await ask(), 'source-changed')
  assert.equal(query.mock.callCount(), 0)
})

test('a service that ignores cancellation does not hang the call', async (t) => {
  const { ask } = await withService(t, () => new Promise(() => {}), { timeoutMs: 100 })
  assert.equal(refused(await ask(), 'language-service-timed-out').status, 'unavailable')
})

test('a host without a language server says so', async (t) => {
  refused(await (await withService(t)).ask(), 'language-service-unavailable')
})
