// Checks that an unpacked bundle is whole, by analysing the current folder through it. The context
// is a stand-in, so this says nothing about compatibility with Harness.

import assert from 'node:assert/strict'
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import process from 'node:process'
import { pathToFileURL } from 'node:url'

const bundle = process.argv[2]
const manifest = JSON.parse(readFileSync(join(bundle, 'package.json'), 'utf8'))
assert.equal(manifest.private, true, 'the bundle must be private')
assert.deepEqual({ ...manifest.dependencies, ...manifest.peerDependencies }, {}, 'the bundle must depend on nothing')
assert.deepEqual(readdirSync(bundle).sort(), [...manifest.files, 'LICENSE', 'package.json'].sort())

/** @type {Map<string, { execute(args: object, run: object): Promise<{ ok: boolean, rendering: string }> }>} */
const tools = new Map()
/** @type {(() => unknown)[]} */
const cleanups = []
const ctx = {
  get: () => undefined,
  logger: () => ({ error: assert.fail }),
  effect: (/** @type {() => () => unknown} */ start) => cleanups.push(start()),
  tools: { register: (/** @type {any} */ tool) => tools.set(tool.name, tool) },
}

const { apply } = await import(pathToFileURL(join(bundle, manifest.exports['.'])).href)
assert.equal(typeof apply, 'function')
if (Number.parseInt(process.versions.node) < Number.parseInt(manifest.engines.node.replace('>=', ''))) {
  process.stderr.write(`verify-dist: the bundle loads, but running it needs Node.js ${manifest.engines.node}; \`make test-harness\` fetches one\n`)
  process.exit(0)
}

await apply(ctx, {})
const agent = { ctx, session: { header: { cwd: process.cwd() } } }
const result = await tools.get('repo_atlas_analyze')?.execute({ start: 'direct' }, { agent, signal: new globalThis.AbortController().signal })
await Promise.all(cleanups.map((cleanup) => cleanup()))
assert.ok(result?.ok && result.rendering.includes('main.go'), result?.rendering)
