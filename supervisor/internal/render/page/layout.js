// Where tiles lie. Shares are worked out once; pixels follow from them at each zoom, so that a
// folder's heading keeps one height on the screen.

/**
 * @typedef {import('./model.js').Tile} Tile
 * @typedef {{x: number, y: number, w: number, h: number}} Box
 */

export const headingHeight = 19

/**
 * Lays a folder's children out as near to squares as their weights allow, at every depth.
 * @param {Tile} folder
 * @param {number} width
 * @param {number} height
 */
export function layOut(folder, width, height) {
  const { children } = folder
  const scale = (width * height) / folder.weight
  const free = { x: 0, y: 0, w: width, h: height }
  for (let start = 0; start < children.length; ) {
    const upright = free.w >= free.h
    const side = upright ? free.h : free.w
    const { end, area } = nextRow(children, start, side, scale)
    const thickness = area / side
    let offset = 0
    for (const child of children.slice(start, end)) {
      const length = (child.weight * scale) / thickness
      const [x, y, w, h] = upright ? [free.x, free.y + offset, thickness, length] : [free.x + offset, free.y, length, thickness]
      Object.assign(child, { x: x / width, y: y / height, w: w / width, h: h / height })
      if (child.file < 0) layOut(child, w, h)
      offset += length
    }
    Object.assign(free, upright ? { x: free.x + thickness, w: free.w - thickness } : { y: free.y + thickness, h: free.h - thickness })
    start = end
  }
}

/**
 * Takes tiles, the largest first, for as long as that makes the row's worst shape better.
 * @param {Tile[]} tiles
 * @param {number} start
 * @param {number} side
 * @param {number} scale
 */
function nextRow(tiles, start, side, scale) {
  let area = 0
  let end = start
  for (let best = Infinity; end < tiles.length; end++) {
    const grown = area + tiles[end].weight * scale
    const square = (grown / side) ** 2
    const worst = Math.max((tiles[start].weight * scale) / square, square / (tiles[end].weight * scale))
    if (worst > best) break
    best = worst
    area = grown
  }
  return { end, area }
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most)

/**
 * The part of a folder's box that its children share. The heading grows in smoothly with the box.
 * @param {Tile} folder
 * @param {Box} box
 * @returns {Box}
 */
export function innerBox(folder, box) {
  if (!folder.parent) return box
  const edge = clamp(Math.min(box.w, box.h) / 20, 0.5, 3)
  const top = clamp(3 * Math.min(box.h - 34, box.w - 44), edge, headingHeight)
  return { x: box.x + edge, y: box.y + top, w: box.w - 2 * edge, h: box.h - top - edge }
}

/** @type {(tile: Tile, inner: Box) => Box} */
export const boxWithin = (tile, inner) => ({
  x: inner.x + tile.x * inner.w,
  y: inner.y + tile.y * inner.h,
  w: tile.w * inner.w,
  h: tile.h * inner.h,
})

/** @type {(tile: Tile, world: Box) => Box} */
export const boxOf = (tile, world) => (tile.parent ? boxWithin(tile, innerBox(tile.parent, boxOf(tile.parent, world))) : world)

/**
 * A folder whose children would be specks is drawn as one tile. This bounds the work of a frame by
 * the size of the window, however many files there are.
 * @type {(folder: Tile, box: Box) => boolean}
 */
export const isOpen = (folder, box) => !folder.parent || (box.w * box.h) / folder.children.length > 48

/**
 * The deepest tile that is drawn at a point.
 * @param {Tile} tile
 * @param {Box} box
 * @param {number} x
 * @param {number} y
 * @returns {Tile}
 */
export function tileUnder(tile, box, x, y) {
  if (tile.file >= 0 || !isOpen(tile, box)) return tile
  const inner = innerBox(tile, box)
  const [across, down] = [(x - inner.x) / inner.w, (y - inner.y) / inner.h]
  const child = tile.children.find((c) => across >= c.x && across < c.x + c.w && down >= c.y && down < c.y + c.h)
  return child ? tileUnder(child, boxWithin(child, inner), x, y) : tile
}

/**
 * The root's box at which a tile fills the view. Headings do not scale, so it is found by steps.
 * @param {Tile} tile
 * @param {Box} view
 */
export function worldShowing(tile, view) {
  let [across, down] = [1, 1]
  for (let part = tile; part.parent; part = part.parent) [across, down] = [across * part.w, down * part.h]
  const world = { x: 0, y: 0, w: view.w / across, h: view.h / down }
  for (let step = 0; step < 6; step++) {
    const box = boxOf(tile, world)
    // It may be stretched a little to fit, but not out of recognition.
    const [wide, tall] = [world.w / box.w, world.h / box.h]
    world.w = view.w * Math.min(wide, tall * 2.5)
    world.h = view.h * Math.min(tall, wide * 2.5)
  }
  const box = boxOf(tile, world)
  return { ...world, x: (view.w - box.w) / 2 - box.x, y: (view.h - box.h) / 2 - box.y }
}
