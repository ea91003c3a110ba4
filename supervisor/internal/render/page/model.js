// The files, their folders, and what depends on what.

/**
 * @typedef {{text: string, quoted?: boolean}} Span
 * @typedef {{spans: Span[], notes?: string[], path?: string}} Item
 * @typedef {{path: string, bytes: number, role: string, code?: boolean, rank?: number, cause?: string,
 *   users?: number[], symbols?: string[]}} FileEntry
 * @typedef {{name: string, sections: {title: string, items: Item[]}[], areas: {folder: string, shallow: boolean}[],
 *   files: FileEntry[], packages: {files: number[], users: number[]}[]}} Data
 */

/**
 * A file or a folder on the map. Its place is given as shares of its parent's inner box.
 * @typedef {object} Tile
 * @property {string} name
 * @property {string} path
 * @property {Tile | null} parent
 * @property {Tile[]} children
 * @property {number} file The index of a file, or -1 for a folder.
 * @property {number} files
 * @property {number} weight
 * @property {number} area The index of the report's area that it lies in, or -1.
 * @property {number} tie The closest tie to the chosen file at or below it.
 * @property {number} x
 * @property {number} y
 * @property {number} w
 * @property {number} h
 */

/** How a file is tied to the chosen one; a closer tie is a larger number. */
export const Tie = Object.freeze({ none: 0, indirect: 1, used: 2, direct: 3, chosen: 4 })

/** @type {Record<string, (file: FileEntry) => boolean>} */
export const showings = {
  source: (file) => file.role === 'source' && file.code === true,
  tests: (file) => (file.role === 'source' || file.role === 'test') && file.code === true,
  all: () => true,
}

/**
 * @param {string} name
 * @param {string} path
 * @param {Tile | null} parent
 * @returns {Tile}
 */
function newTile(name, path, parent) {
  const tile = { name, path, parent, children: [], file: -1, files: 0, weight: 0, area: -1, tie: 0, x: 0, y: 0, w: 1, h: 1 }
  parent?.children.push(tile)
  return tile
}

/**
 * Builds the tree of the files that are shown, and an index of it by path.
 * @param {Data} data
 * @param {(file: FileEntry) => boolean} shown
 */
export function buildTree(data, shown) {
  const root = newTile(data.name, '.', null)
  const byPath = new Map([['.', root]])
  /** @type {(path: string) => Tile} */
  const tileAt = (path) => {
    let tile = byPath.get(path)
    if (!tile) {
      const slash = path.lastIndexOf('/')
      tile = newTile(path.slice(slash + 1), path, slash < 0 ? root : tileAt(path.slice(0, slash)))
      byPath.set(path, tile)
    }
    return tile
  }
  data.files.forEach((file, index) => {
    if (!shown(file)) return
    const tile = tileAt(file.path)
    tile.file = index
    // Damped, so that one huge file does not hide a hundred small ones.
    tile.weight = Math.min(file.bytes + 400, file.code ? 200_000 : 20_000) ** 0.7 * (showings.source(file) ? 1 : 0.35)
  })
  data.areas.forEach(({ folder, shallow }, area) => {
    const tile = byPath.get(folder)
    for (const part of shallow ? tile?.children.filter((child) => child.file >= 0) ?? [] : tile ? [tile] : []) part.area = area
  })
  settleTile(root, byPath)
  return { root, byPath }
}

/**
 * Sums a folder up, and folds a chain of lone folders into one.
 * @param {Tile} tile
 * @param {Map<string, Tile>} byPath
 */
function settleTile(tile, byPath) {
  while (tile.parent && tile.children.length === 1 && tile.children[0].file < 0) {
    const [only] = tile.children
    Object.assign(tile, { name: `${tile.name}/${only.name}`, path: only.path, children: only.children, area: Math.max(tile.area, only.area) })
    byPath.set(only.path, tile)
  }
  tile.files = tile.file < 0 ? 0 : 1
  for (const child of tile.children) {
    child.parent = tile
    if (child.area < 0) child.area = tile.area
    settleTile(child, byPath)
    tile.files += child.files
    tile.weight += child.weight
  }
  tile.children.sort((a, b) => b.weight - a.weight)
}

/**
 * Gives each file's tie to a chosen one.
 * @param {Data} data
 * @param {number} chosen
 */
export function tiesTo(data, chosen) {
  const ties = new Uint8Array(data.files.length)
  /** @type {Map<number, {users: number[]}>} */
  const packageOf = new Map()
  for (const { files, users } of data.packages) {
    const unvisited = { users }
    for (const file of files) packageOf.set(file, unvisited)
  }
  ties[chosen] = Tie.chosen
  const queue = [chosen]
  /** @type {(users: number[], tie: number) => void} */
  const reach = (users, tie) => {
    for (const user of users) {
      if (ties[user] !== Tie.none) continue
      ties[user] = tie
      queue.push(user)
    }
  }
  for (const file of queue) {
    reach(data.files[file].users ?? [], file === chosen ? Tie.direct : Tie.indirect)
    const around = packageOf.get(file)
    if (around) {
      reach(around.users, Tie.indirect)
      around.users = []
    }
  }
  const used = data.files.flatMap((file, index) => (file.users?.includes(chosen) ? [index] : []))
  return { ties, used }
}

/**
 * Colours the tree by ties, or clears it if there are none.
 * @param {Tile} tile
 * @param {Uint8Array | null} ties
 * @returns {number}
 */
export function markTies(tile, ties) {
  tile.tie = tile.file >= 0 && ties ? ties[tile.file] : Tie.none
  for (const child of tile.children) tile.tie = Math.max(tile.tie, markTies(child, ties))
  return tile.tie
}

/** @type {(n: number, noun: string) => string} */
export const counted = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`
