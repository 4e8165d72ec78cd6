//! Every limit. Each is far above real use; past one comes an error that says what to change.

/// Bytes in a spec or a scene.
pub const TEXT_FILE_BYTES: u64 = 16 << 20;
/// Levels of nesting in a process, an expression, a formula or a scene graph.
pub const NESTING: usize = 200;
/// Problems shown at once.
pub const PROBLEMS_SHOWN: usize = 20;
/// Worker threads.
pub const THREADS: usize = 1024;

/// Shapes in a scene graph, with its groups expanded.
pub const SHAPES: usize = 1_000_000;
/// Chunks of 8³ voxels that hold solid.
pub const SOLID_CHUNKS: usize = 4 << 20;
/// Chunks of 8³ voxels that hold one scent.
pub const SCENT_CHUNKS: usize = 1 << 20;
/// Scent sub-steps in one tick.
pub const SUB_STEPS: u32 = 100_000;
/// Voxels from the origin to a solid or a scent, along an axis.
pub const VOXEL_COORDINATE: i32 = 1 << 30;

/// States in a transition system, unless `--max-states` says otherwise.
pub const STATES: usize = 2_000_000;
/// Transitions in a transition system, for each state allowed.
pub const TRANSITIONS_PER_STATE: usize = 16;
