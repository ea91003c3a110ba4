/** @import { LspLocation, LspOperation, LspPosition, LspService } from '@deepseek-ai/dsh-lsp' */
/** @import { Handler } from './rpc.js' */
/** @typedef {{ operation: LspOperation, path: string, position: LspPosition, maxLocations: number }} Query */

/** A longer text is dropped whole: cutting it before it is redacted could split a secret. */
const MAX_HOVER_CHARACTERS = 1 << 20
const MAX_URI_CHARACTERS = 4096

/**
 * Passes the supervisor's queries to the host's language service. The supervisor filters the answers,
 * and withdraws a query that takes too long.
 * @param {() => LspService | undefined} service
 * @param {string} cwd
 * @returns {[string, Handler][]}
 */
export function languageService(service, cwd) {
  return [['repoatlas/lsp.query', async (/** @type {Query} */ { operation, path, position, maxLocations }, signal) => {
    const lsp = service()
    if (!lsp) throw new Error('the host has no lsp service')
    const answer = await lsp.query({ operation, filePath: path, position, workspaceRoot: cwd }, signal)

    if (answer.kind === 'hover') {
      const contents = answer.hover?.contents
      const usable = typeof contents === 'string' && contents.length <= MAX_HOVER_CHARACTERS
      return { total: answer.hover ? 1 : 0, hover: usable ? contents : undefined }
    }
    return {
      workspaceUri: String(answer.resolvedWorkspaceUri),
      total: answer.locations.length,
      locations: answer.locations.slice(0, maxLocations).map(wellFormed),
    }
  }]]
}

/**
 * @param {LspLocation} location
 * @returns {LspLocation | null}
 */
function wellFormed(location) {
  const [start, end] = [location?.range?.start, location?.range?.end].map((at) => ({ line: at?.line, character: at?.character }))
  const numbers = [start.line, start.character, end.line, end.character]
  const sound = typeof location?.uri === 'string' && location.uri.length <= MAX_URI_CHARACTERS && numbers.every(Number.isSafeInteger)
  return sound ? { uri: location.uri, range: { start, end } } : null
}
