import { untilAborted } from './abort.js'

/** @import { FileSystem, FsTarget } from '@deepseek-ai/dsh-fs' */
/** @import { Handler } from './rpc.js' */

const AT_ONCE = 8

/** The provider's verdicts on one path. Any other error is a failure of the provider itself. */
const PROBLEMS = new Map([
  ['FS_NOT_FOUND', 'not-found'],
  ['FS_NOT_DIRECTORY', 'not-regular'],
  ['FS_NOT_REGULAR_FILE', 'not-regular'],
  ['FS_TOO_LARGE', 'too-large'],
  ['FS_PERMISSION_DENIED', 'denied'],
  ['FS_SANDBOX_DENIED', 'denied'],
  ['FS_IO_ERROR', 'failed'],
])

/**
 * Serves the supervisor's file requests from the host's provider, and from nothing else.
 * @param {() => FileSystem | undefined} provider
 * @param {string} cwd
 * @param {number} timeoutMs for one operation of the provider
 * @returns {[string, Handler][]}
 */
export function fileService(provider, cwd, timeoutMs) {
  /** @param {AbortSignal} signal */
  const open = (signal) => {
    const fs = provider()
    if (!fs) throw new Error('the host has no fs service')
    return new Workspace(fs, cwd, signal, timeoutMs)
  }
  return [
    ['repoatlas/fs.list', async (/** @type {{ paths: string[], maxEntries: number }} */ { paths, maxEntries }, signal) => {
      const workspace = open(signal)
      return { listings: await mapSome(paths, (path) => workspace.list(path, maxEntries).catch(problemOf)) }
    }],
    ['repoatlas/fs.read', async (/** @type {{ files: { path: string, maxBytes: number }[] }} */ { files }, signal) => {
      const workspace = open(signal)
      return { files: await mapSome(files, ({ path, maxBytes }) => workspace.read(path, maxBytes).catch(problemOf)) }
    }],
  ]
}

/** One request's view of the provider. Its reads follow links, so each path is checked first. */
class Workspace {
  /** @type {Promise<FsTarget> | undefined} */
  #root
  #fs
  #cwd
  #signal
  #timeoutMs

  /**
   * @param {FileSystem} fs
   * @param {string} cwd
   * @param {AbortSignal} signal
   * @param {number} timeoutMs
   */
  constructor(fs, cwd, signal, timeoutMs) {
    this.#fs = fs
    this.#cwd = cwd
    this.#signal = signal
    this.#timeoutMs = timeoutMs
  }

  /**
   * @param {string} path
   * @param {number} maxEntries
   */
  async list(path, maxEntries) {
    const target = path === '.' ? await this.#rootTarget() : (await this.#locate(path, 'directory')).target
    const listed = await this.#timed((signal) => this.#fs.listDir(target, signal))
    if (listed.length > maxEntries) return { problem: 'too-large' }
    if (!listed.every((entry) => isPlainName(entry?.name))) return { problem: 'failed' }

    // A listing shows a link as what it leads to.
    const entries = await mapSome(listed, async ({ name }) => {
      const info = await this.#lstat(path === '.' ? name : `${path}/${name}`)
      return info && { name, type: info.type, size: info.size, version: info.version }
    })
    return { entries: entries.filter(Boolean) }
  }

  /**
   * @param {string} path
   * @param {number} maxBytes
   */
  async read(path, maxBytes) {
    const { target, version } = await this.#locate(path, 'file')
    const bytes = await this.#timed((signal) => this.#fs.readBytes(target, signal, maxBytes))
    if (!(bytes instanceof Uint8Array)) return { problem: 'failed' }
    if (bytes.length > maxBytes) return { problem: 'too-large' }
    if ((await this.#lstat(path))?.version !== version) return { problem: 'changed' }
    return { bytes: Buffer.from(bytes).toString('base64'), version }
  }

  /**
   * @param {string} path
   * @param {'file' | 'directory'} type
   */
  async #locate(path, type) {
    const info = await this.#lstat(path)
    if (!info) throw { code: 'FS_NOT_FOUND' }
    const target = info.type === type && await this.#resolve(`./${path}`)
    if (!target || this.#fs.contains(await this.#rootTarget(), target) !== true) throw { code: 'FS_NOT_REGULAR_FILE' }
    return { target, version: info.version }
  }

  #rootTarget() {
    return this.#root ??= this.#resolve(this.#cwd)
  }

  /** @param {string} path */
  #resolve(path) {
    return this.#timed((signal) => this.#fs.resolve(path, { cwd: this.#cwd, signal }))
  }

  /** @param {string} path */
  #lstat(path) {
    return this.#timed((signal) => this.#fs.lstat(`./${path}`, { cwd: this.#cwd }, signal))
  }

  /**
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} operation
   */
  async #timed(operation) {
    this.#signal.throwIfAborted()
    const late = new AbortController()
    const timer = setTimeout(() => late.abort(new Error(`it gave no answer in ${this.#timeoutMs} ms`)), this.#timeoutMs)
    const signal = AbortSignal.any([this.#signal, late.signal])
    try {
      return await untilAborted(operation(signal), signal)
    } finally {
      clearTimeout(timer)
    }
  }
}

/** @param {unknown} name */
function isPlainName(name) {
  return typeof name === 'string' && !['', '.', '..'].includes(name) && !name.includes('/') && !name.includes('\0')
}

/** @param {any} error */
function problemOf(error) {
  const problem = PROBLEMS.get(error?.code)
  if (!problem) throw error
  return { problem }
}

/**
 * Maps in order, a few at a time.
 * @template T, U
 * @param {readonly T[]} items
 * @param {(item: T) => Promise<U>} map
 * @returns {Promise<U[]>}
 */
async function mapSome(items, map) {
  /** @type {U[]} */
  const mapped = []
  const queue = items.entries()
  await Promise.all(Array.from({ length: AT_ONCE }, async () => {
    for (const [index, item] of queue) mapped[index] = await map(item)
  }))
  return mapped
}
