/** Why the bundle itself turned a call down, in the same shape as the supervisor's refusals. */
export class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} reason
   * @param {string} remedy
   */
  constructor(code, reason, remedy) {
    super(`${reason}; ${remedy}`)
    this.code = code
    this.reason = reason
    this.remedy = remedy
  }
}

/** @returns {Refusal} */
export function interrupted() {
  return new Refusal('interrupted', 'the call was aborted',
    'call again; if it was a step of a change, look first with the action "inspect"')
}

/**
 * Turns a Refusal into a tool result, and throws anything else on.
 * @param {unknown} error
 */
export function resultOf(error) {
  if (!(error instanceof Refusal)) throw error
  const { code, reason, remedy } = error
  return { ok: false, code, reason, remedy, blocked: { reason }, rendering: `Refused (${code}): ${reason}\nRemedy: ${remedy}` }
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function messageOf(error) {
  return (error instanceof Error ? error.message : String(error)).slice(0, 500)
}
