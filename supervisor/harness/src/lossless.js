import { Refusal } from './refusal.js'

/**
 * Refuses a value that JSON would alter on the way. An undefined member is only absent, and passes.
 * @param {unknown} value
 * @param {string} where
 */
export function assertLossless(value, where) {
  if (value === null || typeof value === 'boolean' || isExactNumber(value)) return
  if (typeof value === 'string') {
    // The supervisor would read it as U+FFFD, and so patch or record another text than the one given.
    if (!value.isWellFormed()) throw new Refusal('lossy-value', `${where} holds half of a surrogate pair`, 'give the whole character, or leave it out')
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) assertLossless(item, `${where}[${index}]`)
  } else if (typeof value === 'object' && [Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    for (const [key, member] of Object.entries(value)) {
      if (member !== undefined) assertLossless(member, `${where}.${key}`)
    }
  } else {
    throw new Refusal('lossy-value', `${where} cannot be carried exactly as JSON`,
      'write negative zero, a number that is not finite or an integer beyond 2^53 as text')
  }
}

/** @param {unknown} value */
function isExactNumber(value) {
  return Number.isFinite(value) && !Object.is(value, -0) && (!Number.isInteger(value) || Number.isSafeInteger(value))
}
