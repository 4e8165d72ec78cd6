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
 * @property {boolean} watery
 * @property {Kind[]} kinds
 * @property {{name: string, colour: Vec}[]} scents
 * @property {Layer[]} layers
 * @property {{name: string, ends: [number, number] | null}[]} histograms The metrics that are arrays.
 * @property {boolean} linked
 * @property {Viewpoint[]} cameras
 */

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {Vec} colour
 * @property {number} trails
 * @property {boolean} hasSpec
 * @property {boolean} hops It keeps to the lattice, so it is never between two places.
 * @property {{phases: number, leans: boolean, round: boolean, isMesh: boolean, corners: number[]}} figure
 * @property {Var[]} vars
 */

/** @typedef {{name: string, names: string[] | null, vector: boolean, array: {length: number, sent: number} | null, plottable: boolean}} Var */
/** Its colours are those of values above zero and below. @typedef {{name: string, colours: Vec[], boolean: boolean}} Layer */

/** @typedef {{id?: number, kinds?: number[]}} Followed */
/** @typedef {{at: Vec, towards: Vec, angle: number}} Lens */
/** As it starts. One that follows has offsets from its subject. @typedef {Lens & {name: string, follow: Followed | null}} Viewpoint */

/**
 * @typedef {object} Status
 * @property {"live" | "replay" | "file"} mode
 * @property {number} edition Goes up at each restart.
 * @property {number} revision Goes up at each change.
 * @property {number} first
 * @property {number} every
 * @property {number} last
 * @property {string} problem
 * @property {string[]} notes How the run ended, and what cannot be shown of it.
 * @property {string[]} changes
 * @property {Slider[]} sliders
 * @property {Series} charts
 * @property {Mark[]} marks
 * @property {boolean} [canUndo]
 * @property {boolean} [canRestart]
 * @property {{tick: number | null, show: string}} [opening] What the command line asks for.
 */

/** @typedef {{key: string, sort: "number" | "integer" | "boolean", ends: [number, number]}} Slider */
/** @typedef {{tick: number, sort: "event" | "fork", label: string, stretch?: {last: number, isUnbroken: boolean}}} Mark */
/** @typedef {{axis: number, at: number}} Slice */
/** @typedef {{every: number, ticks: number[], lines: {name: string, values: (number | null)[]}[]}} Series */

/**
 * @typedef {object} Frame
 * @property {number} tick
 * @property {number | null} previous The ticks of the frames on each side.
 * @property {number | null} next
 * @property {string} seed
 * @property {(number | null)[]} measures One for each line of the charts.
 * @property {(number[] | null)[]} histograms
 * @property {(number | null)[]} [params] One for each slider.
 * @property {number | null} born Every id below this has been given out. Tables do not say.
 * @property {number} oneIn
 * @property {string} solids Changes when they do.
 * @property {Population[]} populations
 * @property {(Plume | null)[]} plumes
 * @property {(Cells | null)[]} layers
 * @property {Uint32Array} links Two ids to a link.
 * @property {Float32Array} wind Two ends to a line, each a place and how far along its streak it is.
 * @property {Water | null} water
 * @property {(Lens | null)[]} lenses One for each of the scene's cameras. That which was asked for is known.
 * @property {number | null} [asked] The id that was picked when the frame was asked for.
 * @property {Insight | null} [actor]
 * @property {Death | null} [death]
 * @property {{at: Vec, scents: (number | null)[], layers: (string | null)[]} | null} [reading] Under the pointer.
 * @property {number} [last]
 * @property {number} [edition]
 * @property {string} [hash] Of the state, at the last tick.
 */

/**
 * @typedef {object} Population In the order of the ids.
 * @property {number} living
 * @property {Uint32Array} ids
 * @property {Float32Array} bodies For each: position, length, heading, bank, and phase, which is negative if it has none of its own.
 * @property {Float32Array | undefined} speeds
 * @property {Float64Array | undefined} positions As the run has them, in a frame that has no insight to give.
 * @property {Map<string, Float64Array>} vars A vector has three numbers, an array has those of the elements that are sent, an actor is its id, and nobody is NaN.
 * @property {{names: string[], numbers: Float32Array} | undefined} states
 */

/** A sine, in radians a metre and radians a second. @typedef {{way: [number, number], number: number, pace: number, share: number}} Train */
/** @typedef {{level: number, colour: Vec, visibility: number, trains: Train[]}} Water */
/** @typedef {{low: Vec, size: Vec, counts: Vec, top: number, levels: Uint8Array}} Plume */
/** Shades run from -127 to 127. `ends` has the least value and the greatest, each with its shade.
 * @typedef {{low: Vec, size: Vec, counts: Vec, shades: Int8Array, background: number, density: number, ends: number[][]}} Cells */
/** @typedef {{key: string, stone: Float32Array, glass: Float32Array, edges: Float32Array, meshes: Meshes}} Solids */
/** Triangles, each as a corner, two sides and a colour. @typedef {{stone: Float32Array, glass: Float32Array}} Meshes */

/**
 * @typedef {object} Insight
 * @property {number} id
 * @property {number} kind
 * @property {string} state
 * @property {{name: string, arguments: [string, string][]}[]} processes
 * @property {[string, string][]} vars
 * @property {{text: string, offered: boolean, report: string}[]} sensors
 * @property {Vec[]} noticed
 * @property {Eye[]} eyes
 * @property {Photograph[]} photographs
 * @property {{verb: string, text: string, note: string}[]} steps
 * @property {string | null} fault
 * @property {{name: string, pieces: [string, string, string][]}[]} specs
 */

/** @typedef {{tick: number, kind: number | null, cause: {sort: "taken", id: number, kind: number} | {sort: "own" | "track"}}} Death */
/** @typedef {{range: number, halfAngle: number, pitch: number, cells: [number, number, [number, Vec] | null][]}} Eye */
/** Three bytes to a pixel, in base64. @typedef {{range: number, width: number, colours: string}} Photograph */
/** @typedef {{actor: number | null, camera: number | null, point: Vec | null, wanted: {vars: string[], speeds: boolean, scents: number[], layers: number[], links: boolean, states: boolean, wind: boolean}}} Needs */

export {};
