//! Tarjan's strongly connected components, without recursion: a queue of ten thousand characters
//! that each watch the one in front is one path.

/// Groups the nodes that can all reach each other along `edges`. A group comes after every other
/// that it has an edge to.
pub(super) fn groups(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const GROUPED: usize = usize::MAX;
    // For each node that has been reached, the lowest place on the stack that it can get back to.
    let mut lowest = vec![None; edges.len()];
    let (mut stack, mut groups) = (Vec::new(), Vec::new());
    // (node, its place on the stack, its next edge)
    let mut path: Vec<(usize, usize, usize)> = Vec::new();
    for start in 0..edges.len() {
        let mut entering = lowest[start].is_none().then_some(start);
        loop {
            if let Some(node) = entering.take() {
                lowest[node] = Some(stack.len());
                path.push((node, stack.len(), 0));
                stack.push(node);
            }
            let Some((node, place, edge)) = path.last_mut() else { break };
            match edges[*node].get(*edge) {
                Some(&next) if lowest[next].is_none() => entering = Some(next),
                Some(&next) => {
                    lowest[*node] = lowest[*node].min(lowest[next]);
                    *edge += 1;
                }
                None => {
                    if lowest[*node] == Some(*place) {
                        let group = stack.split_off(*place);
                        group.iter().for_each(|&member| lowest[member] = Some(GROUPED));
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
            let groups = groups(&edges);
            let group_of = |node| groups.iter().position(|group| group.contains(&node)).unwrap();
            for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                let (there, back) = (reaches[a] >> b & 1 == 1, reaches[b] >> a & 1 == 1);
                assert_eq!(group_of(a) == group_of(b), there && back, "{edges:?}");
                assert!(!there || group_of(b) <= group_of(a), "{edges:?}");
            }
        }
    }
}
