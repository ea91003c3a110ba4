import { createInterface } from 'node:readline'

import { untilAborted } from './abort.js'
import { messageOf } from './refusal.js'

/** @import { Readable, Writable } from 'node:stream' */
/** @typedef {(params: any, signal: AbortSignal) => Promise<unknown>} Handler */
/** @typedef {{ id?: string | number, method?: string, params?: any, result?: unknown, error?: { message: string } }} Message */

const CANCELLED = 'notifications/cancelled'
const METHOD_NOT_FOUND = -32601
const SERVICE_FAILED = -32000

/** One end of a JSON-RPC stream, a message to a line, on which both ends make requests. */
export class Connection {
  /** @type {Map<unknown, PromiseWithResolvers<unknown>>} */
  #awaited = new Map()
  /** @type {Map<unknown, AbortController>} */
  #serving = new Map()
  /** @type {Error | undefined} */
  #ended
  #lastId = 0
  #output
  #handlers

  /**
   * @param {Readable} input
   * @param {Writable} output
   * @param {Map<string, Handler>} handlers
   */
  constructor(input, output, handlers) {
    this.#output = output
    this.#handlers = handlers
    // A broken pipe means that the peer is ending, which its owner reports with the cause.
    output.on('error', () => {})
    createInterface({ input }).on('line', (line) => this.#receive(line))
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} signal withdraws the request
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    signal.throwIfAborted()
    if (this.#ended) throw this.#ended
    const id = ++this.#lastId
    const reply = Promise.withResolvers()
    this.#awaited.set(id, reply)
    this.#send({ id, method, params })
    try {
      return await untilAborted(reply.promise, signal)
    } finally {
      if (this.#awaited.delete(id)) this.notify(CANCELLED, { requestId: id })
    }
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  notify(method, params) {
    this.#send({ method, params })
  }

  /**
   * Fails every open and later request.
   * @param {Error} cause
   */
  end(cause) {
    this.#ended ??= cause
    for (const reply of this.#awaited.values()) reply.reject(this.#ended)
    for (const serving of this.#serving.values()) serving.abort()
    this.#awaited.clear()
  }

  /** @param {object} message */
  #send(message) {
    if (!this.#ended) this.#output.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\n')
  }

  /** @param {string} line */
  #receive(line) {
    /** @type {Message} */
    let message
    try {
      message = { ...JSON.parse(line) }
    } catch {
      this.end(new Error('it wrote something that is not JSON'))
      return
    }
    if (message.method === CANCELLED) this.#serving.get(message.params?.requestId)?.abort()
    else if (message.method === undefined) this.#settle(message)
    else if (message.id !== undefined) void this.#serve(message.id, message.method, message.params)
  }

  /** @param {Message} message */
  #settle({ id, result, error }) {
    const reply = this.#awaited.get(id)
    this.#awaited.delete(id)
    if (error) reply?.reject(new Error(error.message))
    else reply?.resolve(result)
  }

  /**
   * @param {string | number} id
   * @param {string} method
   * @param {unknown} params
   */
  async #serve(id, method, params) {
    const handler = this.#handlers.get(method)
    if (!handler) {
      this.#send({ id, error: { code: METHOD_NOT_FOUND, message: `${method} is not offered` } })
      return
    }
    const serving = new AbortController()
    this.#serving.set(id, serving)
    try {
      this.#send({ id, result: await untilAborted(handler(params, serving.signal), serving.signal) })
    } catch (error) {
      this.#send({ id, error: { code: SERVICE_FAILED, message: messageOf(error) } })
    } finally {
      serving.abort() // after one failure, the rest of a batch need not go on
      this.#serving.delete(id)
    }
  }
}
