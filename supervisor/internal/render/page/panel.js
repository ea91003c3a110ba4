// The side panel: the report, or one file. Repository text enters the page as text nodes only.

import { Tie, counted } from './model.js'

/**
 * @typedef {import('./model.js').Data} Data
 * @typedef {(path: string) => void} Visit
 */

const listedAtFirst = 12
const listedAtMost = 2000

/**
 * @param {string} tag
 * @param {...(Node | string)} children
 */
export function element(tag, ...children) {
  const made = document.createElement(tag)
  made.append(...children)
  return made
}

/**
 * @param {Node | string} label
 * @param {() => void} action
 */
export function button(label, action) {
  const made = element('button', label)
  made.addEventListener('click', action)
  return made
}

/**
 * @param {HTMLElement} made
 * @param {string} name
 */
function classed(made, name) {
  made.className = name
  return made
}

/**
 * @param {import('./model.js').Item} item
 * @param {Visit} visit
 */
function sentence({ spans, notes, path }, visit) {
  const filled = spans.filter((span) => span.text !== '')
  /** @type {(Node | string)[]} */
  const parts = filled.map((span) => (span.quoted ? element('code', span.text) : span.text))
  if (path) {
    parts[0] = button(parts[0], () => visit(path))
    if (typeof parts[1] === 'string') parts[1] = parts[1].replace(/^[:,] /, '')
  }
  return notes ? [...parts, ' ', element('small', notes.join(', '))] : parts
}

/**
 * @param {Data} data
 * @param {Visit} visit
 */
export function reportView(data, visit) {
  return data.sections.flatMap(({ title, items }) => {
    if (!title) return items.map((item) => element('p', ...sentence(item, visit)))
    const list = element(title === 'Reading order' ? 'ol' : 'ul', ...items.map((item) => element('li', ...sentence(item, visit))))
    return [element('h2', title), list]
  })
}

/**
 * @param {Data} data
 * @param {string} title
 * @param {number[]} files
 * @param {Visit} visit
 */
function fileList(data, title, files, visit) {
  if (files.length === 0) return []
  const ranked = files.map((index) => data.files[index]).sort((a, b) => (b.rank ?? 0) - (a.rank ?? 0))
  const list = classed(element('ul'), 'files')
  /** @param {number} most */
  const fill = (most) => {
    list.replaceChildren(...ranked.slice(0, most).map(({ path }) => element('li', button(element('code', path), () => visit(path)))))
    const more = `and ${(ranked.length - most).toLocaleString('en')} more`
    if (ranked.length > most) list.append(element('li', most < listedAtMost ? button(more, () => fill(listedAtMost)) : more))
  }
  fill(listedAtFirst)
  return [element('h2', title), list]
}

/**
 * @param {Data} data
 * @param {number} chosen
 * @param {{ties: Uint8Array, used: number[]}} found
 * @param {Visit} visit
 */
export function fileView(data, chosen, { ties, used }, visit) {
  const file = data.files[chosen]
  /** @type {(tie: number) => number[]} */
  const tied = (tie) => [...ties.keys()].filter((index) => ties[index] === tie)
  /** @type {(index: number) => boolean} */
  const isTest = (index) => data.files[index].role === 'test'
  /** @type {(kind: string, files: number[], label: string) => HTMLElement} */
  const figure = (kind, files, label) => classed(element('div', element('b', files.length.toLocaleString('en')), label), kind)
  const [direct, indirect] = [tied(Tie.direct), tied(Tie.indirect)]
  const slash = file.path.lastIndexOf('/')
  const facts = [file.path.slice(0, slash + 1), file.role, counted(file.bytes, 'byte'), file.cause?.replaceAll('-', ' ')]
  const symbols = file.symbols ?? []
  return [
    element('h3', file.path.slice(slash + 1)),
    element('small', facts.filter(Boolean).join(' · ')),
    classed(element('div', figure('direct', direct, 'use it'), figure('indirect', indirect, 'indirectly'), figure('used', used, 'used by it')), 'figures'),
    ...(direct.length + indirect.length === 0 ? [element('small', 'No dependant was found. An import that is computed or unresolved could hide one.')] : []),
    ...(symbols.length ? [element('h2', 'Defines'), element('code', symbols.slice(0, 30).join(', '), symbols.length > 30 ? ', …' : '')] : []),
    ...fileList(data, 'Files that use it', direct.filter((index) => !isTest(index)), visit),
    ...fileList(data, 'Tests that use it', direct.filter(isTest), visit),
    ...fileList(data, 'Files that it uses', used, visit),
    ...fileList(data, 'Indirect dependants', indirect, visit),
  ]
}
