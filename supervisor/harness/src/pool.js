import { fileService } from './files.js'
import { languageService } from './language.js'
import { providerOf } from './provider.js'
import { Refusal, interrupted } from './refusal.js'
import { Supervisor } from './supervisor.js'

/** @import { Context } from '@deepseek-ai/cordis' */
/** @import { Agent } from '@deepseek-ai/dsh-agent' */
/** @import { Provider } from './provider.js' */
/** @import { Settings } from './settings.js' */

/**
 * What is known of one live session object. The folder and the provider are fixed by its first call.
 * @typedef {object} Seat
 * @property {string} cwd
 * @property {Provider} provider
 * @property {number} calls how many are under way
 * @property {Supervisor} [supervisor]
 * @property {NodeJS.Timeout} [idleTimer]
 */

const STATE_TIMEOUT_MS = 5_000

/** Keeps one supervisor for each session. The web host never ends a session, so idle ones are stopped. */
export class Pool {
  /** @type {WeakMap<object, Seat>} */
  #seats = new WeakMap()
  /** @type {Set<Seat>} the seats that have a supervisor, least recently used first */
  #taken = new Set()
  /** @type {Set<Supervisor>} every process not yet gone, those being stopped included */
  #alive = new Set()
  #closed = false
  #ctx
  #settings

  /**
   * @param {Context} ctx
   * @param {Settings} settings
   */
  constructor(ctx, settings) {
    this.#ctx = ctx
    this.#settings = settings
  }

  /**
   * Finds the session's seat, and refuses if its folder or provider is no longer the same.
   * @param {Agent} agent
   * @param {string} cwd
   */
  seatOf(agent, cwd) {
    const provider = providerOf(this.#ctx)
    let seat = this.#seats.get(agent.session)
    if (!seat) {
      const created = seat = { cwd, provider, calls: 0 }
      agent.ctx.effect(() => () => this.#vacate(created))
      this.#seats.set(agent.session, seat)
    }
    if (seat.cwd !== cwd) {
      throw new Refusal('workspace-changed', `the session's working folder changed from ${seat.cwd} to ${cwd}`,
        'start a new session in the new folder')
    }
    if (seat.provider.kind !== provider.kind || (provider.kind === 'other' && seat.provider.identity !== provider.identity)) {
      throw new Refusal('provider-changed', "the host's file provider changed during the session", 'start a new session')
    }
    return seat
  }

  /**
   * Runs `work` with the seat's supervisor, which is not stopped for idleness meanwhile.
   * @template T
   * @param {Seat} seat
   * @param {(supervisor: Supervisor) => Promise<T>} work
   */
  async use(seat, work) {
    seat.calls++
    clearTimeout(seat.idleTimer)
    try {
      while (this.#lacksRoom(seat)) await this.#makeRoom(seat)
      if (this.#closed) throw interrupted()
      seat.supervisor ??= this.#start(seat)
      this.#taken.delete(seat)
      this.#taken.add(seat)
      return await work(seat.supervisor)
    } finally {
      if (--seat.calls === 0 && seat.supervisor) {
        seat.idleTimer = setTimeout(() => void this.#vacateIfIdle(seat), this.#settings.idleMs).unref()
      }
    }
  }

  async close() {
    this.#closed = true
    await Promise.all([...this.#alive].map((supervisor) => supervisor.stop()))
  }

  /** @param {Seat} seat */
  #start(seat) {
    const services = new Map([
      ...fileService(() => this.#ctx.get('fs'), seat.cwd, this.#settings.providerTimeoutMs),
      ...languageService(() => this.#ctx.get('lsp'), seat.cwd),
    ])
    const supervisor = new Supervisor(this.#settings, [`--directory=${seat.cwd}`, `--provider=${seat.provider.kind}`], services)
    this.#alive.add(supervisor)
    void supervisor.exited.then(() => {
      this.#alive.delete(supervisor)
      if (seat.supervisor === supervisor) void this.#vacate(seat)
    })
    return supervisor
  }

  /** @param {Seat} seat */
  #lacksRoom(seat) {
    return !seat.supervisor && this.#taken.size >= this.#settings.maxSupervisors
  }

  /** @param {Seat} waiting */
  async #makeRoom(waiting) {
    for (const seat of [...this.#taken]) {
      // While one is asked, it or another may end, or a second call of the waiting session may find room.
      if (await this.#vacateIfIdle(seat) || !this.#lacksRoom(waiting)) return
    }
    throw new Refusal('too-many-sessions', `${this.#taken.size} sessions are already busy or have an open proposal`,
      "release or reject a proposal in one of them, or raise maxSupervisors in the bundle's configuration")
  }

  /** @param {Seat} seat */
  async #vacateIfIdle(seat) {
    const { supervisor, idleTimer } = seat
    if (!supervisor) return true
    if (seat.calls > 0) return false
    const state = await supervisor.request('repoatlas/state', {}, AbortSignal.timeout(STATE_TIMEOUT_MS)).catch(() => undefined)
    const usedMeanwhile = seat.calls > 0 || seat.idleTimer !== idleTimer
    if (usedMeanwhile || state?.openProposals !== false) return false
    await this.#vacate(seat)
    return true
  }

  /** @param {Seat} seat */
  async #vacate(seat) {
    const { supervisor } = seat
    clearTimeout(seat.idleTimer)
    seat.supervisor = undefined
    this.#taken.delete(seat)
    await supervisor?.stop()
  }
}
