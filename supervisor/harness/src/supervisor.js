import { spawn } from 'node:child_process'

import { untilAborted } from './abort.js'
import { Refusal, interrupted, messageOf } from './refusal.js'
import { Connection } from './rpc.js'
import { supervisorMissing } from './settings.js'

/** @import { Handler } from './rpc.js' */
/** @import { Settings } from './settings.js' */
/** @typedef {{ name: string, description: string, inputSchema: Record<string, unknown> }} Tool */

const START_TIMEOUT_MS = 30_000
/** The host allows five seconds for its whole shutdown. */
const STOP_GRACE_MS = 3_000
const MAX_STDERR_CHARACTERS = 4_000
const HOST_SECRET = /^DSH_|^REPOATLAS_HARNESS_|KEY|PASSWORD|SECRET|TOKEN/i

/** One `repoatlas serve`. It ends when its standard input does, so it cannot outlive the host. */
export class Supervisor {
  #child
  #connection
  #ready
  #stderr = ''
  /** Resolves once the process is gone. */
  exited

  /**
   * @param {Settings} settings
   * @param {string[]} args
   * @param {Map<string, Handler>} services
   */
  constructor(settings, args, services) {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !HOST_SECRET.test(name)))
    if (Object.keys(settings.inlineConfig).length > 0) env.REPOATLAS_HARNESS_CONFIG = JSON.stringify(settings.inlineConfig)
    const config = settings.configFile ? ['--config', settings.configFile] : []

    this.#child = spawn(settings.supervisorPath, ['serve', '--host', 'harness', ...config, ...args], { cwd: '/', env })
    this.#child.stderr.setEncoding('utf8').on('data', (text) => {
      this.#stderr = (this.#stderr + text).slice(-MAX_STDERR_CHARACTERS)
    })
    this.#connection = new Connection(this.#child.stdout, this.#child.stdin, services)
    this.#child.on('error', (error) => {
      this.#connection.end(supervisorMissing(`the supervisor binary ${settings.supervisorPath} cannot be run: ${error.message}`))
    })
    this.exited = new Promise((resolve) => this.#child.on('close', resolve)).then(() => this.#connection.end(this.#whyItEnded()))
    this.#ready = this.#initialize()
    this.#ready.catch(() => this.stop())
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} signal
   * @returns {Promise<any>} rejects only with a Refusal
   */
  async request(method, params, signal) {
    try {
      await untilAborted(this.#ready, signal)
      return await this.#connection.request(method, params, signal)
    } catch (error) {
      if (signal.aborted) throw interrupted()
      if (error instanceof Refusal) throw error
      throw new Refusal('supervisor-failed', `the supervisor failed: ${messageOf(error)}`, 'run `repoatlas doctor`, then call again')
    }
  }

  async stop() {
    this.#child.stdin.end()
    const impatience = setTimeout(() => this.#child.kill('SIGKILL'), STOP_GRACE_MS)
    await this.exited
    clearTimeout(impatience)
  }

  async #initialize() {
    await this.#connection.request('initialize', {
      protocolVersion: '2025-06-18',
      clientInfo: { name: 'repoatlas-harness', version: '1' },
      capabilities: {},
    }, AbortSignal.timeout(START_TIMEOUT_MS))
    this.#connection.notify('notifications/initialized', {})
  }

  #whyItEnded() {
    const said = /^repoatlas: (.*)\nRemedy: (.*)\n$/ms.exec(this.#stderr)
    if (said) return new Refusal('supervisor-refused', said[1], said[2])
    return new Refusal('supervisor-ended', `the supervisor ended (${this.#child.signalCode ?? `exit ${this.#child.exitCode}`}), and its snapshot and proposals with it`,
      'call repo_atlas_analyze to start afresh; `repoatlas doctor` lists any worktree that was left')
  }
}

/**
 * Asks a supervisor that has no workspace which tools the configuration enables.
 * @param {Settings} settings
 * @returns {Promise<Tool[]>}
 */
export async function listTools(settings) {
  const supervisor = new Supervisor(settings, ['--catalogue'], new Map())
  try {
    return (await supervisor.request('tools/list', {}, AbortSignal.timeout(2 * START_TIMEOUT_MS))).tools
  } finally {
    await supervisor.stop()
  }
}
