//! How the ranks of one machine share its cores.

/// The cores that this process is bound to, as a number to compare. Only Linux tells.
#[cfg(feature = "mpi")]
pub fn binding() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let cores = status.lines().find(|line| line.starts_with("Cpus_allowed_list:"));
    xxhash_rust::xxh3::xxh3_64(cores.unwrap_or_default().as_bytes())
}

/// The threads of a rank that may use so many `cores`. It shares them with the ranks that are bound
/// to the same ones. `bindings` has an entry for each rank of the machine.
pub fn threads_of(rank: usize, bindings: &[u64], cores: usize) -> usize {
    let alike = |ranks: &[u64]| ranks.iter().filter(|other| **other == bindings[rank]).count();
    let sharing = alike(bindings);
    let takes_a_spare = alike(&bindings[..rank]) < cores % sharing;
    (cores / sharing + usize::from(takes_a_spare)).max(1)
}

#[test]
fn every_core_is_used_however_the_ranks_are_bound() {
    let threads = |bindings: &[u64], cores| -> Vec<_> {
        (0..bindings.len()).map(|rank| threads_of(rank, bindings, cores)).collect()
    };
    assert_eq!(threads(&[1, 2, 3, 4], 8), [8, 8, 8, 8]);
    assert_eq!(threads(&[1, 2, 1, 2], 16), [8, 8, 8, 8]);
    assert_eq!(threads(&[7, 7, 7], 8), [3, 3, 2]);
    assert_eq!(threads(&[7, 7, 7], 2), [1, 1, 1]);
}
