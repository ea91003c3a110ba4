// Puts the page together. The chosen file is kept in the address, so that Back and links work.

import { TileMap, lineage } from './map.js'
import { Tie, buildTree, counted, markTies, showings, tiesTo } from './model.js'
import { button, fileView, reportView } from './panel.js'
import { offerSearch } from './search.js'

/** @typedef {import('./model.js').Tile} Tile */

/** @type {(id: string) => HTMLElement} */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id))

/** @type {import('./model.js').Data} */
const data = JSON.parse(part('data').textContent ?? '')
const fileAt = new Map(data.files.map((file, index) => [file.path, index]))
const showing = /** @type {HTMLSelectElement} */ (part('showing'))
const searchBox = /** @type {HTMLInputElement} */ (part('search'))

showing.value = data.files.some(showings.source) ? 'source' : 'all'
let tree = buildTree(data, showings[showing.value])
/** @type {Tile | undefined} */
let trailEnd

const map = new TileMap(/** @type {HTMLCanvasElement} */ (part('map')), tree.root, data.files, {
  clicked: (tile) => (tile.file < 0 ? map.flyTo(tile) : choose(tile.tie === Tie.chosen ? '' : tile.path)),
  hovered: showTip,
  moved: showTrail,
})

/**
 * @param {Tile | null} tile
 * @param {number} x
 * @param {number} y
 */
function showTip(tile, x, y) {
  const tip = part('tip')
  tip.hidden = !tile?.parent
  if (!tile) return
  const detail = tile.file < 0 ? counted(tile.files, 'file') : `used by ${counted(data.files[tile.file].users?.length ?? 0, 'file')}`
  tip.textContent = `${tile.path}\n${detail}`
  const { w, h } = map.scene.view
  Object.assign(tip.style, x < w / 2 ? { left: `${x + 14}px`, right: '' } : { left: '', right: `${w - x + 10}px` })
  Object.assign(tip.style, y < h - 80 ? { top: `${y + 16}px`, bottom: '' } : { top: '', bottom: `${h - y + 10}px` })
}

/** @param {Tile} folder */
function showTrail(folder) {
  if (folder === trailEnd) return
  trailEnd = folder
  part('trail').replaceChildren(...lineage(folder).map((tile) => button(tile.name, () => map.flyTo(tile))), ` · ${counted(folder.files, 'file')}`)
}

/** @param {string} name */
function showFiles(name) {
  showing.value = name
  tree = buildTree(data, showings[name])
  map.show(tree.root)
}

/** @param {string} path */
function choose(path) {
  location.hash = encodeURIComponent(path).replaceAll('%2F', '/')
}

function chosenFile() {
  try {
    return fileAt.get(decodeURIComponent(location.hash.slice(1)))
  } catch {
    return undefined // an address that was mangled by hand
  }
}

/** @param {string} path */
function visit(path) {
  if (fileAt.has(path)) return choose(path)
  if (!tree.byPath.has(path)) showFiles('all')
  map.flyTo(tree.byPath.get(path) ?? tree.root)
}

function showChoice() {
  const chosen = chosenFile()
  const panel = part('panel')
  part('legend').hidden = chosen === undefined
  part('hint').hidden = chosen !== undefined
  if (chosen === undefined) {
    panel.replaceChildren(...reportView(data, visit))
    markTies(tree.root, null)
  } else {
    const file = data.files[chosen]
    const found = tiesTo(data, chosen)
    panel.replaceChildren(button('← Report', () => choose('')), ...fileView(data, chosen, found, visit))
    if (!tree.byPath.has(file.path)) showFiles(showings.tests(file) ? 'tests' : 'all')
    for (const index of found.used) found.ties[index] = Math.max(found.ties[index], Tie.used)
    markTies(tree.root, found.ties)
    map.reveal(tree.byPath.get(file.path) ?? tree.root)
  }
  panel.scrollTop = 0
  map.redraw()
}

showing.addEventListener('change', () => {
  showFiles(showing.value)
  const chosen = chosenFile()
  if (chosen !== undefined && !tree.byPath.has(data.files[chosen].path)) choose('')
  else showChoice()
})
addEventListener('hashchange', showChoice)
addEventListener('keydown', (event) => {
  if (event.key === '/') {
    event.preventDefault()
    searchBox.focus()
    searchBox.select()
  } else if (event.key === 'Escape') {
    if (chosenFile() === undefined) map.flyTo(trailEnd?.parent ?? tree.root)
    else choose('')
  }
})
offerSearch(searchBox, part('results'), data.files, visit)
showChoice()
