// Draws one frame of the map.

import { boxOf, boxWithin, headingHeight, innerBox, isOpen } from './layout.js'
import { Tie, showings } from './model.js'

/**
 * @typedef {import('./model.js').Tile} Tile
 * @typedef {import('./layout.js').Box} Box
 * @typedef {{root: Tile, world: Box, view: Box, files: import('./model.js').FileEntry[], hovered: Tile | null}} Scene
 */

const areaHues = [214, 158, 38, 274, 186, 345, 92, 240, 18, 308]
const shades = 6

export class Painter {
  /** @param {CanvasRenderingContext2D} pen */
  constructor(pen) {
    const style = getComputedStyle(document.documentElement)
    /** @type {(name: string) => string} */
    const colour = (name) => style.getPropertyValue(`--${name}`)
    const dark = matchMedia('(prefers-color-scheme: dark)').matches
    /** @type {(hue: number, saturation: number) => string[]} */
    const ramp = (hue, saturation) =>
      Array.from({ length: shades }, (_, shade) => `hsl(${hue} ${saturation - (dark ? 20 : 0)}% ${dark ? 23 + shade * 4 : 87 - shade * 5}%)`)
    this.pen = pen
    this.paper = colour('paper')
    this.ink = colour('ink')
    this.faint = colour('faint')
    this.folders = dark ? ['#232831', '#1a1e25'] : ['#e6e9ee', '#f2f4f7']
    this.quiet = dark ? '#2f3540' : '#fafbfc'
    this.ramps = [ramp(214, 24), ...areaHues.map((hue) => ramp(hue, 62))]
    this.ties = [this.quiet, colour('indirect'), colour('used'), colour('direct'), colour('chosen')]
    /** The number of tiles in the last frame. */
    this.drawn = 0
  }

  /** @param {Scene} scene */
  paint(scene) {
    const { pen } = this
    pen.fillStyle = this.paper
    pen.fillRect(0, 0, scene.view.w, scene.view.h)
    pen.textBaseline = 'middle'
    this.drawn = 0
    this.#tile(scene, scene.root, scene.world, 0)
    if (scene.hovered?.parent) {
      const box = boxOf(scene.hovered, scene.world)
      pen.strokeStyle = this.ink
      pen.lineWidth = 1.5
      pen.strokeRect(box.x, box.y, box.w - 1, box.h - 1)
    }
  }

  /**
   * @param {Scene} scene
   * @param {Tile} tile
   * @param {Box} box
   * @param {number} depth
   */
  #tile(scene, tile, box, depth) {
    const { pen } = this
    if (box.x > scene.view.w || box.y > scene.view.h || box.x + box.w < 0 || box.y + box.h < 0 || box.w * box.h < 1) return
    this.drawn++
    const open = tile.file < 0 && isOpen(tile, box)
    const gap = Math.min(tile.file < 0 ? 2 : 1, box.w / 6, box.h / 6)
    pen.fillStyle = open ? this.folders[(depth + 1) % 2] : this.#fill(scene, tile)
    if (tile.parent) pen.fillRect(box.x, box.y, box.w - gap, box.h - gap)
    if (!open) {
      const dimmed = scene.root.tie !== Tie.none && tile.tie === Tie.none
      const colour = tile.tie === Tie.chosen ? '#fff' : dimmed ? this.faint : this.ink
      if (box.h >= 15) this.#label(tile.file < 0 ? `${tile.name}/` : tile.name, box, '11px', colour)
      return
    }
    const inner = innerBox(tile, box)
    if (inner.y - box.y > headingHeight - 5) this.#label(tile.name, { ...box, h: inner.y - box.y }, '600 12px', this.ink)
    for (const child of tile.children) this.#tile(scene, child, boxWithin(child, inner), depth + 1)
  }

  /**
   * @param {Scene} scene
   * @param {Tile} tile
   */
  #fill(scene, tile) {
    if (scene.root.tie !== Tie.none) return this.ties[tile.tie]
    let largest = tile
    while (largest.file < 0) largest = largest.children[0]
    const file = scene.files[largest.file]
    if (!showings.source(file)) return this.quiet
    return this.ramps[(largest.area + 1) % this.ramps.length][Math.round((file.rank ?? 0) * (shades - 1))]
  }

  /**
   * @param {string} text
   * @param {Box} box
   * @param {string} size
   * @param {string} colour
   */
  #label(text, box, size, colour) {
    const { pen } = this
    const left = Math.max(box.x, 0) + 4
    const room = box.x + box.w - 4 - left
    if (room < 26) return
    pen.font = `${size} system-ui, sans-serif`
    if (pen.measureText(text).width > room) text = text.replace(/(?<=.)\.\w+$/, '')
    const width = pen.measureText(text).width
    const kept = Math.floor((text.length * (room - 9)) / width)
    if (width > room && kept < 4) return
    pen.fillStyle = colour
    pen.fillText(width <= room ? text : `${text.slice(0, kept)}…`, left, box.y + Math.min(box.h / 2, 10), room)
  }
}
