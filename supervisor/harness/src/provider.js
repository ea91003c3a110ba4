/** @import { Context } from '@deepseek-ai/cordis' */
/** @typedef {{ kind: 'none' | 'local' | 'other', identity?: object }} Provider */

const ORIGINAL = Symbol.for('cordis.original')
const READING_METHODS = ['resolve', 'processPath', 'contains', 'stat', 'lstat', 'listDir', 'readBytes', 'readText', 'streamText']

/**
 * Says what the host's `fs` service is. It is the local disk only if every way of reading through it
 * is the stock local provider's own: a path that exists on both sides proves nothing.
 * @param {Context} ctx
 * @returns {Provider}
 */
export function providerOf(ctx) {
  const service = ctx.get('fs')
  if (!service) return { kind: 'none' }
  /** @type {object} */
  const identity = Reflect.get(service, ORIGINAL) ?? service
  const local = READING_METHODS.every((method) => definingClass(identity, method) === 'LocalFileSystem')
  return { kind: local ? 'local' : 'other', identity }
}

/**
 * @param {object | null} holder
 * @param {string} method
 * @returns {string | undefined}
 */
function definingClass(holder, method) {
  if (holder === null) return undefined
  if (!Object.hasOwn(holder, method)) return definingClass(Object.getPrototypeOf(holder), method)
  return Object.hasOwn(holder, 'constructor') ? holder.constructor.name : undefined
}
