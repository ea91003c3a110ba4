import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

export const SUPERVISOR = join(import.meta.dirname, '../../../bin/repoatlas')

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'harness-')))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

export function folder(files = {}) {
  const root = mkdtempSync(join(scratch, 'f'))
  write(root, files)
  return root
}

export function write(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true })
    writeFileSync(join(root, name), content)
  }
}

export function git(root, ...args) {
  return execFileSync('git', ['--no-optional-locks', ...args], { cwd: root, encoding: 'utf8', env: { PATH: process.env.PATH } }).trim()
}

/** A repository whose test passes only once PATCH is applied. */
export function project() {
  const root = folder({
    'package.json': '{"name": "greeter", "type": "module"}\n',
    'greet.js': "export const greet = () => 'helo'\n",
    'check.js': "import { greet } from './greet.js'\nif (greet() !== 'hello') process.exit(1)\n",
  })
  git(root, 'init', '-q', '-b', 'main')
  git(root, 'config', 'user.name', 'Test')
  git(root, 'config', 'user.email', 'test@example.invalid')
  git(root, 'add', '-A')
  git(root, 'commit', '-qm', 'base')
  return root
}

const PATCH = "--- a/greet.js\n+++ b/greet.js\n@@ -1 +1 @@\n-export const greet = () => 'helo'\n+export const greet = () => 'hello'\n"
export const PROPOSAL = { action: 'prepare', intent: 'Mend the greeting', targets: [{ relativePath: 'greet.js', operation: 'modify' }] }
export const RECIPES = {
  enabled: true,
  recipes: [
    { id: 'check', command: 'node', args: ['check.js'] },
    { id: 'mark', command: 'touch', args: ['marked'], sandboxMode: 'workspace-write' },
    { id: 'look', command: 'true' },
  ],
}

/** Completes the supervisor's suggested next call with what only the caller can know. */
export function completed(next) {
  return {
    ...next,
    ...{
      'prepare-patch': { patchText: PATCH },
      'verify-patch': { verificationRecipeId: 'check' },
      'prepare-commit': { commitMessage: 'Mend the greeting' },
    }[next.action],
  }
}

/** Maps each live process to its name and parent. */
export function processes() {
  const found = new Map()
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const [, name, state, parent] = /\((.*)\) (\S) (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))
      if (state !== 'Z') found.set(Number(pid), { name, parent: Number(parent) })
    } catch {
      continue // it has just ended
    }
  }
  return found
}

export function childrenOf(pid, all = processes()) {
  return [...all].filter(([, { parent }]) => parent === pid).map(([child]) => child)
}

export function descendantsOf(pid, all = processes()) {
  return childrenOf(pid, all).flatMap((child) => [child, ...descendantsOf(child, all)])
}

export async function eventually(what, holds) {
  for (const deadline = Date.now() + 60_000; !await holds(); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`it never happened that ${what}`)
  }
}

export function allEnd(pids) {
  return eventually('every process ended', () => new Set(pids).isDisjointFrom(processes()))
}
