//! Every limit. Each is far above real use; past one comes an error that says what to change.

/// Bytes in a spec or a scene.
pub const TEXT_FILE_BYTES: u64 = 16 << 20;
/// Bytes in a CSV file of starting actors, tracks or links.
pub const CSV_FILE_BYTES: u64 = 1 << 30;
/// Lines above the header of such a file.
pub const TITLE_LINES: usize = 1_000;
/// Bytes in a row of a CSV file, a line of a text STL or PLY, or the header of a PLY.
pub const LINE_BYTES: usize = 16 << 20;
/// Levels of nesting in a process, an expression, a formula, a scene graph or a chain of `use`. A name in a `let` or a `set` is one.
pub const NESTING: usize = 200;
/// Problems shown at once.
pub const PROBLEMS_SHOWN: usize = 20;
/// Names that a hint lists to choose from.
pub const CHOICES_SHOWN: usize = 50;
/// Worker threads.
pub const THREADS: usize = 1024;

/// Shapes in a scene graph, with its groups expanded.
pub const SHAPES: usize = 1_000_000;
/// Entries of `[[solids]]`, with each part that has a name or a look of its own.
pub const MATERIALS: usize = 1 << 16;
/// Chunks of 8³ voxels that hold solid, counted for each shape that reaches them.
pub const SOLID_CHUNKS: usize = 4 << 20;
/// Tests of a shape against a block of voxels, in finding the chunks that hold solid.
pub const SCAN_TESTS: usize = 64 << 20;
/// Bytes in a mesh file, and in the buffers of a glTF together.
pub const MESH_FILE_BYTES: u64 = 1 << 30;
/// Commas and opening brackets in the JSON of a glTF, or chunks in a MagicaVoxel file.
pub const MESH_ENTRIES: usize = 1 << 23;
/// Points in the file of a path.
pub const PATH_POINTS: usize = 100_000;
/// Pixels along a side of a mesh's texture. A larger one gives no colour.
pub const TEXTURE_SIDE: usize = 8192;
/// Textures of one mesh that give colours.
pub const TEXTURES: usize = 256;
/// Triangles in a mesh file with its instances written out, and in a scene's files together.
pub const TRIANGLES: usize = 10_000_000;
/// Triangles in a scene, counting each use of a mesh.
pub const PLACED_TRIANGLES: usize = 500_000_000;
/// Corners of one face of a mesh.
pub const FACE_CORNERS: usize = 1 << 14;
/// The size of a coordinate in a mesh file.
pub const MESH_COORDINATE: f64 = 1e15;
/// Cubes in a MagicaVoxel file, with its instances written out.
pub const VOX_CUBES: usize = 1 << 28;
/// Voxels that any part of a solid moves in a tick.
pub const SOLID_SPEED: f64 = 512.0;
/// Times that a ray or one step of a body is followed round a wrapped world with solids.
pub const LAPS: u32 = 256;
/// Chunks of 8³ voxels that hold one scent.
pub const SCENT_CHUNKS: usize = 1 << 20;
/// Voxels that all scents together may grow to fill, unless `run.max_scent_voxels` says otherwise.
pub const SCENT_VOXELS: u64 = 1 << 28;
/// Moles of a scent in a cubic metre.
pub const CONCENTRATION: f32 = 1e30;
/// Voxels of one layer that differ from the rest, or that its rule must visit, in tiles of 512.
pub const LAYER_TILES: usize = 1 << 21;
/// Links that a picture draws, past which it draws one in so many.
pub const LINKS_DRAWN: usize = 10_000;
/// Dead carriers whose own scent is still told apart, in a scent with `track`. They are the last born.
pub const DEAD_CARRIERS: usize = 64;
/// Links of one name.
pub const LINKS: usize = 1 << 28;
/// Scent sub-steps in one tick.
pub const SUB_STEPS: u32 = 100_000;
/// Rounds in which reactions and movement take turns in one tick, unless a `decay` needs more.
pub const REACTION_ROUNDS: u32 = 64;
/// Filaments of one scent.
pub const FILAMENTS: usize = 1 << 24;
/// Voxels in which a wind is solved, in a source's box, or round an inlet's.
pub const WIND_VOXELS: usize = 1 << 25;
/// Bytes in the files of a wind field, all together, or in a raster, a floor plan or a height map.
pub const WIND_FILE_BYTES: u64 = 1 << 30;
/// Voxels from the origin to a solid or a scent, along an axis.
pub const VOXEL_COORDINATE: i32 = 1 << 30;

/// States in a transition system, unless `--max-states` says otherwise.
pub const STATES: usize = 2_000_000;
/// Transitions in a transition system, for each state allowed.
pub const TRANSITIONS_PER_STATE: usize = 16;
/// The most that `--max-states` may say, since transitions are numbered in 32 bits.
pub const MOST_STATES: usize = 100_000_000;
/// Steps of work in one stage of a check, for each state allowed.
pub const STEPS_PER_STATE: usize = 256;
/// Bytes of tables in one stage of a check, for each state allowed.
pub const BYTES_PER_STATE: usize = 160;
/// A lower `--max-states` than this lowers the limit on states alone.
pub const LEAST_BUDGET_STATES: usize = 100_000;
/// States that the language server explores in a system as you type.
pub const EDITOR_STATES: usize = 20_000;
/// Folders in which the language server looks for the scenes that use a spec.
pub const EDITOR_FOLDERS: usize = 2_000;
/// Steps of a trace that are shown.
pub const TRACE_STEPS_SHOWN: usize = 100_000;
/// Bytes in a line of a `.aut` file, with its line break.
pub const AUT_LINE_BYTES: u64 = 64 << 10;

/// Parts of an expression with its functions written out, or of a choice with its calls written out.
pub const EXPANDED_SIZE: u32 = 100_000;
/// Elements of an array, or integers in a range.
pub const ARRAY: u32 = 1 << 20;
/// Bins of a histogram.
pub const BINS: u32 = 10_000;
/// Levels in an expression with its functions written out.
pub const EXPANDED_DEPTH: u32 = 400;
/// Passes over a spec to infer its types. A value that is passed to a process above takes one more.
pub const TYPE_PASSES: usize = 500;
/// Parallel components in one actor.
pub const COMPONENTS: usize = 64;
/// Outputs times inputs on channels, among the actions that an actor can begin with.
pub const HANDSHAKES: usize = 1 << 20;
/// Steps that one actor takes in one tick.
pub const STEPS_IN_A_TICK: u32 = 100_000;
/// Kinds of actor in a scene.
pub const KINDS: usize = 127;
/// Living actors in one process.
pub const ACTORS: usize = 1 << 25;
/// Actors that a population may grow to, unless `run.max_actors` says otherwise.
pub const POPULATION: u64 = 10_000_000;
/// Values in the vars and kept names of all actors, unless `run.max_values` says otherwise.
pub const VALUES: u64 = 200_000_000;
/// Actors ever born in a run, since an id is an integer of the language.
pub const IDS: u32 = i32::MAX as u32;
/// Ticks in a run, since `now` is an integer of the language.
pub const TICKS: u64 = i32::MAX as u64;
/// Group members that one actor senses in one tick.
pub const MEMBERS_IN_A_TICK: usize = 1 << 26;
/// Signals delivered in one tick.
pub const MESSAGES: usize = 1 << 27;
/// Requests in one tick: signals sent, spawns and the vars they give, takes, uses of scent, and each 16 pixels of a view.
pub const REQUESTS: usize = 1 << 25;
/// Those requests, by one batch of up to 2,048 actors.
pub const BATCH_REQUESTS: usize = 1 << 23;
/// Cells across an eye's image.
pub const EYE_CELLS: i32 = 255;
/// Sample points on what an eye looks for.
pub const EYE_SAMPLES: i32 = 255;
/// Rays of an eye times its range in voxels, in one `remember`.
pub const GLANCE_VOXELS: f64 = 2e6;
/// Places in one store of one memory.
pub const STORE_PLACES: i32 = 1 << 20;
/// Places in all memories together.
pub const REMEMBERED_PLACES: usize = 1 << 26;
/// Pixels along a side of a camera's image.
pub const PIXELS: i32 = 1024;
/// Pixels that a landmark slides in matching.
pub const SLIDE: i32 = 32;
/// Crossings in one atlas.
pub const ATLAS_CROSSINGS: i32 = 1024;
/// Routes in one atlas.
pub const ATLAS_ROUTES: i32 = 256;
/// Views of one crossing.
pub const CROSSING_VIEWS: i32 = 64;
/// Notes in one atlas in one tick.
pub const ATLAS_NOTES: usize = 64;
/// Pixels of landmarks in all atlases together.
pub const ATLAS_PIXELS: usize = 1 << 29;
/// Bytes in a saved atlas.
pub const ATLAS_FILE_BYTES: u64 = 2 << 30;
/// Pixels along a side of a survey map's picture.
pub const MAP_PIXELS: i32 = 4096;
/// Patterns on one solid.
pub const PATTERNS: usize = 16;
/// Crossings along a side of a town.
pub const TOWN_CROSSINGS: u64 = 50;
/// Cells of all lagging noses together.
pub const LAGGING_CELLS: usize = 1 << 28;
/// The most that a planner's `budget` may say: voxels that one search expands.
pub const ROUTE_SEARCH: i32 = 1 << 22;
/// Voxels that a route keeps clear on each side.
pub const ROUTE_CLEARANCE_VOXELS: f64 = 16.0;
/// Voxels from the origin to either end of a route, along an axis.
pub const ROUTE_COORDINATE: f64 = (1 << 28) as f64;
/// Points of all routes together.
pub const ROUTE_POINTS: usize = 1 << 26;
/// Voxels of all fields of distances that are kept from tick to tick. Any more are worked out again.
pub const FIELD_VOXELS: usize = 1 << 26;
/// Voxels that an eye, a nose or `surface` reaches, or a body walks in a tick.
pub const REACH_VOXELS: f64 = 100_000.0;
/// Control states that the actors of one kind reach in a run.
pub const CONTROL_STATES: usize = 100_000;
/// Random places tried for one body, before its region counts as full.
pub const PLACEMENT_TRIES: u64 = 2_000;
/// Actors of one kind that leave a trail in a run's picture.
pub const TRAILS: u64 = 10_000;
/// Bytes of saved states that a replay keeps to go back to. Past it, they are thinned out.
pub const REPLAY_BYTES: usize = 128 << 20;
/// Actors in one frame of the viewer. Past it, one id in so many is shown, and the page says so.
pub const SHOWN_ACTORS: usize = 250_000;
/// Rectangles on the surface of the solids, in the viewer or in an export.
pub const FACETS: usize = 4 << 20;
/// Edges of glass, a voxel long each, that the viewer outlines. Past it, it outlines none.
pub const GLASS_EDGES: usize = 200_000;
/// Connections that the viewer serves at once.
pub const CONNECTIONS: usize = 64;
/// Bytes in a request to the viewer.
pub const REQUEST_BYTES: usize = 64 << 10;
/// Pixels along a side of a rendered picture.
pub const PICTURE_SIDE: u32 = 8192;
/// Frames in a film or an export.
pub const FRAMES: u64 = 100_000;
/// Actors times frames in a `.usda` or a `.glb`.
pub const EXPORTED_POSES: usize = 10_000_000;
/// Values of vars in a `.usda` or a `.glb`.
pub const EXPORTED_VALUES: usize = 100_000_000;
/// Actors in a `.glb`, where each is a node.
pub const EXPORTED_NODES: usize = 200_000;
/// Voxels in the box of a `.vti` or a `.npy`, or cells in a raster, a floor plan or a height map.
pub const EXPORTED_VOXELS: usize = 1 << 27;
/// Bytes in an exported page.
pub const PAGE_BYTES: usize = 512 << 20;
/// Metrics in a chain, each of which reads the next.
pub const METRIC_CHAIN: usize = 32;
/// Seeds in one test of a scene.
pub const SEEDS: u64 = 100_000;

/// The checker follows an integer in a local name up to this size, or within a var's range.
pub const TRACKED_INTEGER: i32 = 64;
/// Actors that are checked together.
pub const ACTORS_TOGETHER: usize = 8;
/// Signals that one of those sends or gets in a tick, past which the answer is "unknown".
pub const SIGNALS_TOGETHER: usize = 30;
/// Values that the checker tries one by one for a ranged var that it has lost track of.
pub const GUESSED_VALUES: i64 = 1024;
/// States that the search for piling components visits, for each one so far, to find one more.
pub const PILING_PATIENCE: usize = 64;
/// That search has the memory and the work of a system of this many states.
pub const PILING_BUDGET: usize = 1_000_000;
/// Steps of one tick that `run --trace` shows.
pub const TRACED_STEPS: usize = 1_000;
/// Rows in one file of a recorded table.
pub const ROWS_IN_A_FILE: u64 = 1 << 24;
/// Cells in such a file. A table too wide for that gets fewer rows in each.
pub const CELLS_IN_A_FILE: usize = 1 << 26;
/// Runs in a sweep.
pub const SWEEP_RUNS: u64 = 100_000_000;
/// Values of one varied key, samples of a Latin hypercube, or rows of a table of points.
pub const SWEEP_VALUES: u64 = 1_000_000;
/// Worlds that a learner steps at once.
pub const WORLDS: usize = 1 << 16;
/// Numbers in the observations and actions of one step of those worlds.
pub const STEP_NUMBERS: usize = 1 << 28;
