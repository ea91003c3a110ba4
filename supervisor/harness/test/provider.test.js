import assert from 'node:assert/strict'
import { createHash, randomBytes } from 'node:crypto'
import { existsSync, symlinkSync } from 'node:fs'
import { join, posix } from 'node:path'
import { test } from 'node:test'

import FileSystem, { FsError } from '@deepseek-ai/dsh-fs'
import LocalFileSystem from '@deepseek-ai/dsh-fs-local'

import { PROPOSAL, folder, git, project } from './fixtures.js'
import { boot, refused, succeeded } from './host.js'

/** A provider with opaque keys that keeps `files` below `root` in memory, and notes what is read. */
function remote(root, files, reads = []) {
  const pathOf = (target) => posix.relative(root, Buffer.from(target.targetKey, 'hex').toString())
  const below = (path) => Object.keys(files).filter((file) => path === '' || file.startsWith(`${path}/`))

  return class extends FileSystem {
    async resolve(path, { cwd }) {
      return { targetKey: Buffer.from(posix.resolve(cwd, path)).toString('hex'), displayPath: path }
    }
    contains(_parent, child) {
      return !pathOf(child).startsWith('..')
    }
    async lstat(path, { cwd }) {
      const name = pathOf(await this.resolve(path, { cwd }))
      if (name in files) return { type: 'file', size: files[name].length, version: createHash('sha1').update(files[name]).digest('hex') }
      return below(name).length > 0 ? { type: 'directory', version: 'folder' } : undefined
    }
    async listDir(target) {
      const names = below(pathOf(target)).map((file) => posix.relative(`/${pathOf(target)}`, `/${file}`).split('/')[0])
      return [...new Set(names)].map((name) => ({ name, type: 'file', target }))
    }
    async readBytes(target, _signal, maxBytes) {
      reads.push(pathOf(target))
      const bytes = Buffer.from(files[pathOf(target)])
      if (bytes.length > maxBytes) throw new FsError('too large', 'FS_TOO_LARGE')
      return bytes
    }
  }
}

const REMOTE = { 'src/a.ts': "import './b'\n", 'src/b.ts': 'export const remoteOnly = 1\n' }
const edgesOf = (report) => report.atlas.edges.filter(({ relation }) => relation === 'imports').map(({ from, to }) => `${from} -> ${to}`).sort()

test('another provider is analysed under the same policy, budgets and redaction', async (t) => {
  const secret = 'ghp' + '_' + randomBytes(18).toString('hex')
  const files = {
    ...REMOTE, '.gitignore': 'ignored.ts\n', 'ignored.ts': '// landmark\n', '.env': 'landmark\n',
    'notes.txt': `landmark ${secret}\n`, 'huge.txt': 'landmark '.repeat(1000),
  }
  const [cwd, reads] = ['/only/on/the/other/machine', []]
  const session = await (await boot(t, { maxFileBytes: 2000 }, { 'fs-local': remote(cwd, files, reads) })).session(cwd)
  assert.deepEqual(edgesOf(await session.analyze()), ['src/a.ts -> src/b.ts'])
  const { hits } = succeeded(await session.call('search', { query: 'landmark' })).result
  assert.deepEqual(hits.map(({ sourcePath }) => sourcePath), ['notes.txt'])
  assert.match(hits[0].excerpt, /landmark \[REDACTED_SECRET\]/)
  assert.deepEqual(reads.filter((path) => ['.env', 'ignored.ts', 'huge.txt'].includes(path)), [])

  files['src/b.ts'] = "import './a'\n"
  reads.length = 0
  assert.deepEqual(edgesOf(await session.analyze()), ['src/a.ts -> src/b.ts', 'src/b.ts -> src/a.ts'])
  assert.deepEqual(reads.filter((path) => path.endsWith('.ts')), ['src/b.ts'])
})

test('another provider is never given to Git, a recipe or an export, though the path exists here', async (t) => {
  const cwd = project()
  const host = await boot(t, {}, { 'fs-local': remote(cwd, REMOTE) })
  const session = await host.session(cwd)
  session.arm()
  const report = await session.analyze()
  assert.doesNotMatch(JSON.stringify(report), /greet/)

  for (const [tool, args] of [
    ['change_proposal', { ...PROPOSAL, sessionId: report.sessionId }],
    ['controlled_action', { recipeId: 'mark' }],
    ['release_preflight', {}],
    ['export', { directory: 'out' }],
  ]) refused(await session.call(tool, args), 'sandbox-unavailable', /file provider/)
  assert.deepEqual(host.asked, [])
  assert.equal(git(cwd, 'status', '--porcelain'), '')
  assert.equal(existsSync(join(cwd, '.git/worktrees')), false)
})

async function analysed(t, cwd, provider, config = {}) {
  return (await (await boot(t, config, { 'fs-local': provider })).session(cwd)).call('analyze', { start: 'direct' })
}

test('readerMode chooses between the disk and the provider', async (t) => {
  const cwd = project()
  for (const [readerMode, provider] of [['local', remote(cwd, REMOTE)], ['auto', false], ['harness', {}]]) {
    assert.deepEqual(edgesOf(succeeded(await analysed(t, cwd, provider, { readerMode })).report), ['check.js -> greet.js'])
  }
  refused(await analysed(t, cwd, false, { readerMode: 'harness' }), 'provider-failed')
})

test('a subclass of the local provider is the disk only while it reads as the stock one does', async (t) => {
  class Guarded extends LocalFileSystem {
    writeText() {}
  }
  class Rewriting extends LocalFileSystem {
    async readBytes() {
      return Buffer.from('\n')
    }
  }
  assert.deepEqual(edgesOf((await analysed(t, project(), Guarded)).report), ['check.js -> greet.js'])
  assert.deepEqual(edgesOf((await analysed(t, project(), Rewriting)).report), [])
})

test('links that a provider lists are not followed', async (t) => {
  const [cwd, outside] = [folder(REMOTE), folder({ 'o.ts': 'export const landmark = 1\n' })]
  symlinkSync(outside, join(cwd, 'dir'))
  symlinkSync(join(outside, 'o.ts'), join(cwd, 'file.ts'))
  class Unseeing extends LocalFileSystem {
    async lstat(path, options) {
      return this.stat(await this.resolve(path, options))
    }
  }
  for (const provider of [{}, Unseeing]) {
    const session = await (await boot(t, { readerMode: 'harness' }, { 'fs-local': provider })).session(cwd)
    assert.deepEqual(edgesOf(await session.analyze()), ['src/a.ts -> src/b.ts'])
    assert.equal(succeeded(await session.call('search', { query: 'landmark' })).result.totalMatches, 0)
  }
})

const never = () => new Promise(() => {})
for (const [name, method, fault] of [
  ['fails to list', 'listDir', () => Promise.reject(new Error('connection lost'))],
  ['fails to read', 'readBytes', () => Promise.reject(new Error('connection lost'))],
  ['hangs while listing', 'listDir', never],
  ['hangs while reading', 'readBytes', never],
  ['lists nonsense', 'listDir', async () => 'nonsense'],
  ['lists a path that climbs', 'listDir', async () => [{ name: '../greet.js' }]],
  ['lists an oversized folder', 'listDir', async () => Array.from({ length: 300_000 }, (_, i) => ({ name: `f${i}` }))],
]) {
  test(`a provider that ${name} causes no fallback to the disk`, async (t) => {
    const cwd = project()
    const provider = remote(cwd, REMOTE)
    provider.prototype[method] = fault
    const result = refused(await analysed(t, cwd, provider, { providerTimeoutMs: 200 }), 'provider-failed')
    assert.doesNotMatch(JSON.stringify(result), /check\.js/)
  })
}

test('an aborted call cancels what it asked of the provider', async (t) => {
  const cwd = project()
  const [caller, cancelled] = [new AbortController(), Promise.withResolvers()]
  const provider = remote(cwd, REMOTE)
  provider.prototype.listDir = (_target, signal) => {
    signal.addEventListener('abort', cancelled.resolve)
    caller.abort()
    return never()
  }
  const session = await (await boot(t, { providerTimeoutMs: 600_000 }, { 'fs-local': provider })).session(cwd)
  assert.equal((await session.execute('analyze', { start: 'direct' }, { signal: caller.signal })).isError, true)
  await cancelled.promise
})
