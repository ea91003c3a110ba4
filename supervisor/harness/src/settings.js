import { accessSync, constants } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'

import { Refusal } from './refusal.js'

/**
 * @typedef {object} Settings
 * @property {string} supervisorPath
 * @property {string | undefined} configFile
 * @property {Record<string, unknown>} inlineConfig the supervisor's own keys, which it validates
 * @property {number} maxSupervisors
 * @property {number} idleMs
 * @property {number} providerTimeoutMs
 */

const LONGEST_TIMER_MS = 2 ** 31 - 1

/**
 * @param {Record<string, unknown>} config the bundle's row in the host's configuration
 * @returns {Settings}
 */
export function readSettings(config) {
  const { supervisorPath, configFile, maxSupervisors = 8, idleMs = 900_000, providerTimeoutMs = 30_000, ...inlineConfig } = config
  if (configFile !== undefined && Object.keys(inlineConfig).length > 0) {
    throw invalid(`configFile stands beside ${Object.keys(inlineConfig).join(', ')}; use one or the other`)
  }
  return {
    supervisorPath: supervisorPath === undefined ? findOnPath('repoatlas') : absolutePath('supervisorPath', supervisorPath),
    configFile: configFile === undefined ? undefined : absolutePath('configFile', configFile),
    inlineConfig,
    maxSupervisors: count('maxSupervisors', maxSupervisors),
    idleMs: count('idleMs', idleMs),
    providerTimeoutMs: count('providerTimeoutMs', providerTimeoutMs),
  }
}

/** @param {string} reason */
export function supervisorMissing(reason) {
  return new Refusal('supervisor-missing', reason,
    "install RepoAtlas with `make install`, or set supervisorPath in the bundle's configuration, and restart Harness")
}

/**
 * Passes over relative entries and packages' bin folders, through which a repository could supply the program.
 * @param {string} program
 */
function findOnPath(program) {
  for (const folder of (process.env.PATH ?? '').split(delimiter)) {
    if (!isAbsolute(folder) || folder.includes('node_modules')) continue
    try {
      accessSync(join(folder, program), constants.X_OK)
      return join(folder, program)
    } catch {
      continue
    }
  }
  throw supervisorMissing(`the supervisor binary ${program} is not on PATH`)
}

/**
 * @param {string} key
 * @param {unknown} value
 */
function absolutePath(key, value) {
  if (typeof value !== 'string' || !isAbsolute(value)) throw invalid(`${key} must be an absolute path`)
  return value
}

/**
 * @param {string} key
 * @param {unknown} value
 */
function count(key, value) {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < 1 || value > LONGEST_TIMER_MS) {
    throw invalid(`${key} must be a whole number from 1 to ${LONGEST_TIMER_MS}`)
  }
  return value
}

/** @param {string} complaint */
function invalid(complaint) {
  return new Refusal('config-invalid', `the bundle's configuration is wrong: ${complaint}`, 'correct the row "repoatlas" and restart Harness')
}
