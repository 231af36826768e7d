//! Tarjan's strongly connected components algorithm. It is iterative because paths can be very
//! long, as in a queue of ten thousand characters that each look at the one in front.

/// A node on the path of the depth-first search.
struct Visit {
    node: usize,
    stack_index: usize,
    /// The index of its next edge to follow.
    edge: usize,
}

/// Groups the nodes that can all reach each other along `edges`. Each group comes after all the
/// groups that it has an edge to.
pub(super) fn strongly_connected(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const GROUPED: usize = usize::MAX;
    // For each visited node, the lowest stack index that it can reach (Tarjan's low-link).
    let mut low_link = vec![None; edges.len()];
    let mut stack = Vec::new();
    let mut groups = Vec::new();
    let mut path = Vec::new();
    for start in 0..edges.len() {
        let mut entering = low_link[start].is_none().then_some(start);
        loop {
            if let Some(node) = entering.take() {
                low_link[node] = Some(stack.len());
                path.push(Visit { node, stack_index: stack.len(), edge: 0 });
                stack.push(node);
            }
            let Some(Visit { node, stack_index, edge }) = path.last_mut() else { break };
            match edges[*node].get(*edge) {
                Some(&next) if low_link[next].is_none() => entering = Some(next),
                Some(&next) => {
                    low_link[*node] = low_link[*node].min(low_link[next]);
                    *edge += 1;
                }
                None => {
                    if low_link[*node] == Some(*stack_index) {
                        let group = stack.split_off(*stack_index);
                        group.iter().for_each(|&member| low_link[member] = Some(GROUPED));
                        groups.push(group);
                    }
                    path.pop();
                }
            }
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_agree_with_transitive_closure() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let count = random.usize(1..12);
            let edges: Vec<Vec<_>> = (0..count)
                .map(|_| (0..random.usize(0..3)).map(|_| random.usize(..count)).collect())
                .collect();
            let mut reaches: Vec<u32> = (0..count).map(|node| 1 << node).collect();
            for node in (0..count).cycle().take(count * count) {
                reaches[node] =
                    edges[node].iter().fold(reaches[node], |set, &next| set | reaches[next]);
            }
            let groups = strongly_connected(&edges);
            let group_of = |node| groups.iter().position(|group| group.contains(&node)).unwrap();
            for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                let (there, back) = (reaches[a] >> b & 1 == 1, reaches[b] >> a & 1 == 1);
                assert_eq!(group_of(a) == group_of(b), there && back, "{edges:?}");
                assert!(!there || group_of(b) <= group_of(a), "{edges:?}");
            }
        }
    }
}
