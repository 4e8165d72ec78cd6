// The shapes of what the server sends. src/show/viewer writes them.

/** @typedef {[number, number, number]} Vec */

/**
 * @typedef {object} Scene Positions are from `origin`, which is the stage's low corner.
 * @property {string} title
 * @property {number} dt
 * @property {number} voxel
 * @property {boolean} planar
 * @property {Vec | null} period
 * @property {Vec} origin
 * @property {Vec} size
 * @property {boolean} anchored
 * @property {boolean} windy
 * @property {Kind[]} kinds
 * @property {{name: string, colour: Vec}[]} scents
 * @property {Layer[]} layers
 * @property {boolean} linked
 * @property {Viewpoint[]} cameras
 */

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {Vec} colour
 * @property {number} trails
 * @property {boolean} hops It keeps to the lattice, so it is never between two places.
 * @property {{phases: number, leans: boolean, round: boolean, corners: number[]}} figure
 * @property {Var[]} vars
 */

/** @typedef {{name: string, names: string[] | null, vector: boolean, array: {length: number, sent: number} | null, plottable: boolean}} Var */
/** Its colours are those of values above zero and below. @typedef {{name: string, colours: Vec[], boolean: boolean}} Layer */

/** @typedef {{id?: number, kinds?: number[]}} Followed */
/** @typedef {{name: string, at: Vec, towards: Vec, angle: number, follow: Followed | null}} Viewpoint */

/**
 * @typedef {object} Status
 * @property {"live" | "replay" | "file"} mode
 * @property {number} edition Goes up at each restart.
 * @property {number} first
 * @property {number} every
 * @property {number} last
 * @property {string} problem
 * @property {string[]} notes How the run ended, and what cannot be shown of it.
 * @property {string[]} changes
 * @property {Slider[]} sliders
 * @property {Series} charts
 */

/** @typedef {{key: string, sort: "number" | "integer" | "boolean", value: number}} Slider */
/** @typedef {{every: number, ticks: number[], lines: {name: string, values: (number | null)[]}[]}} Series */

/**
 * @typedef {object} Frame
 * @property {number} tick
 * @property {number | null} previous The ticks of the frames on each side.
 * @property {number | null} next
 * @property {string} seed
 * @property {(number | null)[]} measures One for each line of the charts.
 * @property {number} oneIn
 * @property {string} solids Changes when they do.
 * @property {Population[]} populations
 * @property {(Plume | null)[]} plumes
 * @property {(Cells | null)[]} layers
 * @property {Uint32Array} links Two ids to a link.
 * @property {Float32Array} wind Two ends to a line, each a place and how far along its streak it is.
 * @property {Insight | null} [actor]
 * @property {number} [last]
 * @property {number} [edition]
 * @property {string} [hash] Of the state, at the last tick.
 */

/**
 * @typedef {object} Population In the order of the ids.
 * @property {number} living
 * @property {Uint32Array} ids
 * @property {Float32Array} bodies For each: position, length, heading, bank, and phase, which is negative if it has none of its own.
 * @property {Float64Array | undefined} positions As the run has them, in a frame that has no insight to give.
 * @property {Map<string, Float64Array>} vars A vector has three numbers, an array has those of the elements that are sent, an actor is its id, and nobody is NaN.
 * @property {{names: string[], numbers: Float32Array} | undefined} states
 */

/** @typedef {{low: Vec, size: Vec, counts: Vec, top: number, levels: Uint8Array}} Plume */
/** Shades run from -127 to 127. `ends` has the least value and the greatest, each with its shade.
 * @typedef {{low: Vec, size: Vec, counts: Vec, shades: Int8Array, background: number, density: number, ends: number[][]}} Cells */
/** @typedef {{key: string, stone: Float32Array, glass: Float32Array, edges: Float32Array}} Solids */

/**
 * @typedef {object} Insight
 * @property {number} id
 * @property {string} state
 * @property {[string, string][]} vars
 * @property {{text: string, offered: boolean, report: string}[]} sensors
 * @property {Vec[]} noticed
 * @property {Eye[]} eyes
 * @property {Photograph[]} photographs
 * @property {{verb: string, text: string, note: string}[]} steps
 * @property {string | null} fault
 * @property {{name: string, pieces: [string, string, string][]}[]} specs
 */

/** @typedef {{range: number, halfAngle: number, pitch: number, cells: [number, number, [number, Vec] | null][]}} Eye */
/** Three bytes to a pixel, in base64. @typedef {{range: number, width: number, colours: string}} Photograph */
/** @typedef {{actor: number | null, wanted: {vars: string[], scents: number[], layers: number[], links: boolean, states: boolean, wind: boolean}}} Needs */

export {};
