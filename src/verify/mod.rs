//! Transition systems, equivalences and properties. It knows no voxel.
