// The map's camera, and what the pointer and the keys do to it.

import { boxOf, clamp, layOut, tileUnder, worldShowing } from './layout.js'
import { Painter } from './paint.js'

/**
 * @typedef {import('./model.js').Tile} Tile
 * @typedef {import('./layout.js').Box} Box
 * @typedef {{clicked(tile: Tile): void, hovered(tile: Tile | null, x: number, y: number): void, moved(folder: Tile): void}} MapListener
 */

const flightMs = 280
const dragPixels = 4
// Tiles that are wider than tall hold more of a name.
const tileAspect = 1.9

export class TileMap {
  #frame = 0
  /** @type {{from: Box, to: Box, began: number} | null} */
  #flight = null

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Tile} root
   * @param {import('./model.js').FileEntry[]} files
   * @param {MapListener} listener
   */
  constructor(canvas, root, files, listener) {
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', { alpha: false }))
    const nowhere = { x: 0, y: 0, w: 1, h: 1 }
    this.canvas = canvas
    this.listener = listener
    this.painter = new Painter(pen)
    /** @type {import('./paint.js').Scene} */
    this.scene = { root, files, hovered: null, view: nowhere, world: nowhere }
    this.show(root)
    new ResizeObserver(() => {
      if (canvas.clientWidth !== this.scene.view.w || canvas.clientHeight !== this.scene.view.h) this.show(this.scene.root)
    }).observe(canvas)
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
      this.painter = new Painter(pen)
      this.redraw()
    })
    this.#followPointer()
    this.#followKeys()
  }

  /** @param {Tile} root */
  show(root) {
    const { canvas } = this
    const view = { x: 0, y: 0, w: Math.max(canvas.clientWidth, 1), h: Math.max(canvas.clientHeight, 1) }
    canvas.width = view.w * devicePixelRatio
    canvas.height = view.h * devicePixelRatio
    this.painter.pen.scale(devicePixelRatio, devicePixelRatio)
    layOut(root, view.w / tileAspect, view.h)
    Object.assign(this.scene, { root, view, hovered: null })
    this.#moveTo(view)
    this.painter.paint(this.scene) // sizing the canvas has cleared it
  }

  /** @param {Tile} tile */
  flyTo(tile) {
    const to = worldShowing(tile, this.scene.view)
    if (matchMedia('(prefers-reduced-motion: reduce)').matches) return this.#moveTo(to)
    this.#flight = { from: this.scene.world, to, began: performance.now() }
    this.redraw()
  }

  /**
   * Moves only if a tile is out of sight or too small to see.
   * @param {Tile} tile
   */
  reveal(tile) {
    const { root, view, world } = this.scene
    /** @type {(at: Box) => boolean} */
    const visible = (at) => {
      const box = boxOf(tile, at)
      const [x, y] = [box.x + box.w / 2, box.y + box.h / 2]
      return x > 0 && y > 0 && x < view.w && y < view.h && box.w * box.h > 100 && tileUnder(root, at, x, y) === tile
    }
    if (visible(world)) return
    const around = lineage(tile).find((folder) => visible(worldShowing(folder, view)))
    this.flyTo(around ?? tile)
  }

  redraw() {
    if (this.#frame !== 0) return
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0
      this.#fly()
      this.painter.paint(this.scene)
      this.canvas.dataset.tiles = String(this.painter.drawn)
      this.canvas.dataset.moving = String(this.#flight !== null)
      this.listener.moved(this.#folderInView())
    })
  }

  #fly() {
    if (!this.#flight) return
    const { from, to, began } = this.#flight
    const eased = 1 - (1 - Math.min((performance.now() - began) / flightMs, 1)) ** 3
    // Size changes by a constant factor, and position keeps pace with it.
    const share = Math.abs(to.w - from.w) < 1 ? eased : (from.w * (to.w / from.w) ** eased - from.w) / (to.w - from.w)
    /** @type {(side: keyof Box) => number} */
    const between = (side) => from[side] + (to[side] - from[side]) * share
    this.scene.world = { x: between('x'), y: between('y'), w: between('w'), h: between('h') }
    if (eased < 1) this.redraw()
    else this.#flight = null
  }

  /** The deepest folder that spans the view one way or the other. */
  #folderInView() {
    const { root, view, world } = this.scene
    const spanning = lineage(tileUnder(root, world, view.w / 2, view.h / 2)).findLast((tile) => {
      const box = boxOf(tile, world)
      return tile.file < 0 && (box.w > view.w * 0.95 || box.h > view.h * 0.95) && world.w * world.h > view.w * view.h * 1.01
    })
    return spanning ?? root
  }

  /** @param {Box} world */
  #moveTo(world) {
    const { view } = this.scene
    const [w, h] = [Math.max(world.w, view.w), Math.max(world.h, view.h)]
    this.scene.world = { x: clamp(world.x, view.w - w, 0), y: clamp(world.y, view.h - h, 0), w, h }
    this.#flight = null
    this.redraw()
  }

  /**
   * @param {number} factor
   * @param {number} x
   * @param {number} y
   */
  #zoom(factor, x, y) {
    const { root, view, world } = this.scene
    factor = Math.min(factor, (view.w * Math.sqrt(root.files) * 4) / world.w)
    this.#moveTo({ x: x - (x - world.x) * factor, y: y - (y - world.y) * factor, w: world.w * factor, h: world.h * factor })
  }

  /**
   * @param {number} across
   * @param {number} down
   */
  #pan(across, down) {
    const { world } = this.scene
    this.#moveTo({ ...world, x: world.x + across, y: world.y + down })
  }

  #followPointer() {
    const { canvas, scene } = this
    /** @type {{x: number, y: number, dragged: boolean} | null} */
    let press = null
    /** @type {(tile: Tile | null, x: number, y: number) => void} */
    const hover = (tile, x, y) => {
      if (tile !== scene.hovered) this.redraw()
      scene.hovered = tile
      this.listener.hovered(tile, x, y)
    }
    canvas.addEventListener('pointerdown', (event) => {
      press = { x: event.offsetX, y: event.offsetY, dragged: false }
      canvas.setPointerCapture(event.pointerId)
    })
    canvas.addEventListener('pointermove', ({ offsetX: x, offsetY: y }) => {
      if (!press) return hover(tileUnder(scene.root, scene.world, x, y), x, y)
      if (!press.dragged && Math.hypot(x - press.x, y - press.y) < dragPixels) return
      this.#pan(x - press.x, y - press.y)
      press = { x, y, dragged: true }
      hover(null, x, y)
    })
    canvas.addEventListener('pointerup', ({ offsetX: x, offsetY: y }) => {
      if (press && !press.dragged) this.listener.clicked(tileUnder(scene.root, scene.world, x, y))
      press = null
      hover(null, x, y)
    })
    canvas.addEventListener('pointercancel', () => (press = null))
    canvas.addEventListener('pointerleave', () => hover(null, 0, 0))
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault()
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 16)
      this.#zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY)
      hover(null, 0, 0)
    }, { passive: false })
  }

  #followKeys() {
    const step = 80
    /** @type {(factor: number) => void} */
    const zoom = (factor) => this.#zoom(factor, this.scene.view.w / 2, this.scene.view.h / 2)
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.#pan(step, 0),
      ArrowRight: () => this.#pan(-step, 0),
      ArrowUp: () => this.#pan(0, step),
      ArrowDown: () => this.#pan(0, -step),
      '+': () => zoom(1.4),
      '=': () => zoom(1.4),
      '-': () => zoom(1 / 1.4),
    }
    this.canvas.addEventListener('keydown', (event) => actions[event.key]?.())
  }
}

/**
 * A tile and the folders above it, the root first.
 * @param {Tile} tile
 * @returns {Tile[]}
 */
export function lineage(tile) {
  return tile.parent ? [...lineage(tile.parent), tile] : [tile]
}
