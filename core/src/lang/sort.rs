//! Sorting, which on firmware does without the kilobytes of flash that the library's takes.

/// Puts `values` in ascending order.
#[inline]
pub(crate) fn sort(values: &mut [i32]) {
    if cfg!(target_os = "none") { heapsort(values, i32::lt) } else { values.sort_unstable() }
}

pub(crate) fn heapsort<T>(values: &mut [T], is_less: impl Fn(&T, &T) -> bool) {
    let len = values.len();
    // The first turns build the heap, and each of the last `len` moves its top behind it.
    for turn in (0..len + len / 2).rev() {
        let mut node = turn.saturating_sub(len);
        if turn < len {
            values.swap(0, turn);
        }
        let heap = &mut values[..turn.min(len)];
        while let Some(left) = heap.get(2 * node + 1) {
            let takes_right = heap.get(2 * node + 2).is_some_and(|right| is_less(left, right));
            let child = 2 * node + 1 + usize::from(takes_right);
            if !is_less(&heap[node], &heap[child]) {
                break;
            }
            heap.swap(node, child);
            node = child;
        }
    }
}

#[test]
fn a_heap_sorts_as_the_library_does() {
    for len in 0..70 {
        let mut values: Vec<i32> = (0..len).map(|at| (at * at * 7919 + len * at) % 23 - 9).collect();
        let mut sorted = values.clone();
        sorted.sort_unstable();
        heapsort(&mut values, i32::lt);
        assert_eq!(values, sorted);
    }
}
