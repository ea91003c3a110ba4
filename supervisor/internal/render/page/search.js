// The search box: files by path, and symbols by name.

import { element } from './panel.js'

/**
 * @typedef {import('./model.js').FileEntry} FileEntry
 * @typedef {{name: string, file: FileEntry, score: number}} Hit
 */

const mostHits = 30

/** @type {(name: string, query: string) => number} */
const closeness = (name, query) => (name === query ? 4 : name.startsWith(query) ? 3 : name.includes(query) ? 2 : 0)

/**
 * Returns a function that finds the best hits: a whole name before a part of one, and source before the rest.
 * @param {FileEntry[]} files
 */
function finder(files) {
  const folded = files.map((file) => ({ file, path: file.path.toLowerCase(), symbols: (file.symbols ?? []).join('\n').toLowerCase() }))
  /** @param {string} query */
  return (query) => {
    const words = query.split(/\s+/)
    /** @type {Hit[]} */
    const hits = []
    for (const { file, path, symbols } of folded) {
      const standing = (file.role === 'source' ? 1.5 : 0) + (file.rank ?? 0) / 2
      if (words.every((word) => path.includes(word))) {
        const name = path.slice(path.lastIndexOf('/') + 1)
        const score = Math.max(closeness(name, query), closeness(name.split('.')[0], query), path === query ? 9 : 0)
        hits.push({ name: file.path.slice(file.path.lastIndexOf('/') + 1), file, score: score + standing })
      }
      for (const name of symbols.includes(query) ? (file.symbols ?? []) : []) {
        const score = closeness(name.toLowerCase(), query)
        if (score > 0) hits.push({ name, file, score: score + standing - 0.1 })
      }
    }
    return hits.sort((a, b) => b.score - a.score).slice(0, mostHits)
  }
}

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} list
 * @param {FileEntry[]} files
 * @param {(path: string) => void} visit
 */
export function offerSearch(input, list, files, visit) {
  /** @type {ReturnType<typeof finder> | undefined} */
  let find
  /** @type {Hit[]} */
  let hits = []
  let current = 0

  /** @param {boolean} open */
  const unfold = (open) => {
    list.hidden = !open
    input.ariaExpanded = String(open)
  }
  /** @param {Hit | undefined} hit */
  const take = (hit) => {
    if (!hit) return
    input.blur()
    visit(hit.file.path)
  }
  const draw = () => {
    const rows = hits.map((hit, index) => {
      const row = element('li', element('code', hit.name), element('small', hit.file.path))
      Object.assign(row, { role: 'option', ariaSelected: String(index === current) })
      row.addEventListener('mousedown', () => take(hit))
      return row
    })
    list.replaceChildren(...(rows.length ? rows : [element('li', 'No file or top-level symbol matches.')]))
    rows[current]?.scrollIntoView({ block: 'nearest' })
  }
  const search = () => {
    const query = input.value.trim().toLowerCase()
    find ??= finder(files)
    hits = query ? find(query) : []
    current = 0
    unfold(query !== '')
    draw()
  }

  input.addEventListener('input', search)
  input.addEventListener('focus', search)
  input.addEventListener('blur', () => unfold(false))
  input.addEventListener('keydown', (event) => {
    event.stopPropagation()
    if (event.key === 'Enter') take(hits[current])
    if (event.key === 'Escape') input.blur()
    if (hits.length && (event.key === 'ArrowDown' || event.key === 'ArrowUp')) {
      event.preventDefault()
      current = (current + (event.key === 'ArrowDown' ? 1 : hits.length - 1)) % hits.length
      draw()
    }
  })
}
