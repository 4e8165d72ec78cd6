//! Strongly connected components, by Tarjan's method with a stack of its own.

const UNSET: u32 = u32::MAX;

/// The component of each vertex, numbered from 0 so that no edge leads to a higher number.
pub fn components<Successors: Iterator<Item = u32>>(
    vertices: usize,
    successors: impl Fn(u32) -> Successors,
) -> Vec<u32> {
    let mut component = vec![UNSET; vertices];
    // For a vertex that waits for its component, the lowest place in `waiting` that it reaches.
    let mut lowest = vec![UNSET; vertices];
    let mut waiting = Vec::new();
    let mut path = Vec::new();
    let mut count = 0;
    for root in 0..vertices as u32 {
        let mut entering = (lowest[root as usize] == UNSET).then_some(root);
        loop {
            if let Some(vertex) = entering.take() {
                lowest[vertex as usize] = waiting.len() as u32;
                path.push((vertex as usize, waiting.len(), successors(vertex)));
                waiting.push(vertex);
            }
            let Some(&mut (vertex, place, ref mut remaining)) = path.last_mut() else { break };
            match remaining.next() {
                Some(next) if lowest[next as usize] == UNSET => entering = Some(next),
                Some(next) if component[next as usize] == UNSET => {
                    lowest[vertex] = lowest[vertex].min(lowest[next as usize]);
                }
                Some(_) => {}
                None => {
                    path.pop();
                    if lowest[vertex] as usize == place {
                        waiting.drain(place..).for_each(|each| component[each as usize] = count);
                        count += 1;
                    } else if let Some(&(parent, ..)) = path.last() {
                        lowest[parent] = lowest[parent].min(lowest[vertex]);
                    }
                }
            }
        }
    }
    component
}
