//! The arithmetic of an MPI job: each process's share of a machine, and the pieces of a long message.

/// How many threads a process should run. `own` lists the processors that it may run on, and `all` has such a list for
/// every process on the machine. A processor is shared equally among the processes that may use it.
pub fn threads(own: &[usize], all: &[Vec<usize>]) -> usize {
    let users = |processor: &usize| all.iter().filter(|allowed| allowed.contains(processor)).count().max(1);
    let share: f64 = own.iter().map(|processor| 1.0 / users(processor) as f64).sum();
    // A sum such as six sixths can fall just short of a whole number.
    ((share + 1e-6) as usize).max(1)
}

/// Exchanges messages of any length, through a call that takes at most `limit` bytes for each process. `longest` is the
/// length of the longest message of any process, so that all make the same number of calls.
pub fn in_pieces(
    messages: &[Vec<u8>],
    longest: usize,
    limit: usize,
    mut exchange: impl FnMut(&[&[u8]]) -> Vec<Vec<u8>>,
) -> Vec<Vec<u8>> {
    let mut received = vec![Vec::new(); messages.len()];
    for round in 0..longest.div_ceil(limit) {
        let pieces: Vec<&[u8]> =
            messages.iter().map(|message| message.chunks(limit).nth(round).unwrap_or_default()).collect();
        received.iter_mut().zip(exchange(&pieces)).for_each(|(message, piece)| message.extend(piece));
    }
    received
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processes_share_only_the_processors_that_they_may_use() {
        let range = |processors: std::ops::Range<usize>| Vec::from_iter(processors);
        assert_eq!(threads(&range(8..16), &vec![range(8..16); 4]), 2);
        assert_eq!(threads(&range(0..6), &vec![range(0..6); 3]), 2);
        assert_eq!(threads(&range(0..12), &[range(0..12), range(12..14)]), 12);
        assert_eq!(threads(&range(0..2), &vec![range(0..2); 5]), 1);
    }

    #[test]
    fn long_messages_arrive_whole() {
        let messages = [0, 3, 4, 11].map(|length| Vec::from_iter(0..length));
        let echo = |pieces: &[&[u8]]| {
            assert!(pieces.iter().all(|piece| piece.len() <= 4));
            pieces.iter().map(|piece| piece.to_vec()).collect()
        };
        assert_eq!(in_pieces(&messages, 17, 4, echo), messages);
    }
}
